// Values and text, to and from their protobuf form.
#pragma once

#include <string>

#include "simscout/simscout.hpp"
#include "simscout/v1/spec.pb.h"

namespace simscout::detail {

using ValueMap = google::protobuf::Map<std::string, v1::Value>;

// Protobuf refuses a whole message over one byte that is no UTF-8, so each becomes "?".
inline std::string as_utf8(const std::string& bytes) {
  std::string text;
  for (std::size_t at = 0; at < bytes.size();) {
    const auto byte = [&](std::size_t n) -> unsigned char {
      return at + n < bytes.size() ? bytes[at + n] : 0;
    };
    // The well-formed sequences of RFC 3629, section 4.
    const unsigned char lead = byte(0);
    const std::size_t size = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    const unsigned char low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    const unsigned char high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    bool is_valid =
        size == 1 || (lead >= 0xC2 && lead <= 0xF4 && byte(1) >= low && byte(1) <= high);
    for (std::size_t n = 2; n < size; ++n) is_valid = is_valid && byte(n) >> 6 == 2;
    text += is_valid ? bytes.substr(at, size) : "?";
    at += is_valid ? size : 1;
  }
  return text;
}

inline void put_values(ValueMap& messages, const Values& values) {
  for (const auto& [name, value] : values) {
    v1::Value& message = messages[as_utf8(name)];
    const Value::Content* content = &value.content();
    if (const auto* number = std::get_if<double>(content)) message.set_number(*number);
    if (const auto* integer = std::get_if<std::int64_t>(content)) message.set_integer(*integer);
    if (const auto* flag = std::get_if<bool>(content)) message.set_flag(*flag);
    if (const auto* text = std::get_if<std::string>(content)) message.set_text(as_utf8(*text));
    if (const auto* numbers = std::get_if<std::vector<double>>(content)) {
      message.mutable_numbers()->mutable_values()->Add(numbers->begin(), numbers->end());
    }
  }
}

inline Values get_values(const ValueMap& messages) {
  Values values;
  for (const auto& [name, message] : messages) {
    Value& value = values[name];
    if (message.has_number()) value = message.number();
    if (message.has_integer()) value = message.integer();
    if (message.has_flag()) value = message.flag();
    if (message.has_text()) value = message.text();
  }
  return values;
}

}  // namespace simscout::detail
