// The environment, the files and the error stream of the program that the library is part of.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <mutex>
#include <set>
#include <string>

namespace simscout::detail {

inline std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// Empty if it cannot be read.
inline std::string read_file(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) return "";
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline void sync_file(const std::filesystem::path& path) {
  if (const int file = ::open(path.c_str(), O_WRONLY | O_CLOEXEC); file >= 0) {
    ::fsync(file);
    ::close(file);
  }
}

// Where platformdirs puts it for the Python side, which stores the token.
inline std::filesystem::path state_folder() {
#ifdef __APPLE__
  const char* usual = "/Library/Application Support";
#else
  const char* usual = "/.local/state";
#endif
  const std::string given = variable("XDG_STATE_HOME");
  return (given.empty() ? variable("HOME") + usual : given) + "/simscout";
}

inline void warn(const std::string& message) { std::fprintf(stderr, "%s\n", message.c_str()); }

class WarnOnce {
 public:
  void operator()(const std::string& message) {
    const std::lock_guard lock(mutex_);
    if (said_.insert(message).second) warn(message);
  }

 private:
  std::mutex mutex_;
  std::set<std::string> said_;
};

}  // namespace simscout::detail
