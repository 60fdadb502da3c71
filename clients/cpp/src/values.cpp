#include <cmath>

#include "simscout/simscout.hpp"

namespace simscout {
namespace {

const Value::Content& look_up(const Values& values, const std::string& name) {
  if (const auto found = values.find(name); found != values.end()) return found->second.content();
  std::string known;
  for (const auto& entry : values) known += (known.empty() ? "" : ", ") + entry.first;
  throw Error("The trial has no \"" + name + "\". It has: " + known + ".");
}

}  // namespace

double Values::number(const std::string& name) const {
  const Value::Content& content = look_up(*this, name);
  if (const auto* number = std::get_if<double>(&content)) return *number;
  if (const auto* integer = std::get_if<std::int64_t>(&content)) return *integer;
  if (const auto* flag = std::get_if<bool>(&content)) return *flag;
  throw Error('"' + name + "\" is no number. Read it as text.");
}

std::int64_t Values::integer(const std::string& name) const {
  if (const auto* integer = std::get_if<std::int64_t>(&look_up(*this, name))) return *integer;
  const double real = number(name);
  if (real == std::trunc(real) && std::abs(real) < 0x1p63) return static_cast<std::int64_t>(real);
  throw Error('"' + name + "\" is not whole. Read it as a number.");
}

const std::string& Values::text(const std::string& name) const {
  if (const auto* text = std::get_if<std::string>(&look_up(*this, name))) return *text;
  throw Error('"' + name + "\" is no text. Read it as a number.");
}

}  // namespace simscout
