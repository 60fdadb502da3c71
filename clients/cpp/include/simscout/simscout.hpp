// A worker for a simscout server. Heartbeats and retries happen behind these calls.
//
//   simscout::Study study("127.0.0.1:7340", "filter");
//   while (auto run = study.ask_run()) {
//     run->tell({{"bw", simulate(run->number("r"), run->number("c"))}});
//   }
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace simscout {

// Its text names the cause and the way out.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The study hands out no trials until someone lets it carry on.
struct Paused : Error {
  using Error::Error;
};

// A parameter, an input or a metric. Tell Value() or NaN for a metric that was not obtained.
class Value {
 public:
  using Content =
      std::variant<std::monostate, double, std::int64_t, bool, std::string, std::vector<double>>;

  Value() = default;
  Value(double number) : content_(number) {}
  Value(bool flag) : content_(flag) {}
  Value(std::string text) : content_(std::move(text)) {}
  Value(const char* text) : content_(std::string(text)) {}
  // A metric that is a list, such as a curve. NaN marks a gap.
  Value(std::vector<double> numbers) : content_(std::move(numbers)) {}
  Value(const void* array) = delete;  // or it would be told as true
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  Value(Integer integer) : content_(static_cast<std::int64_t>(integer)) {
    const bool has_wrapped = integer > 0 && static_cast<std::int64_t>(integer) < 0;
    if (has_wrapped) content_ = static_cast<double>(integer);
  }

  const Content& content() const { return content_; }
  bool operator==(const Value& other) const { return content_ == other.content_; }

 private:
  Content content_;
};

// Values by name. The getters throw if the name is unknown or the value is of another kind.
struct Values : std::map<std::string, Value> {
  using map::map;

  double number(const std::string& name) const;
  std::int64_t integer(const std::string& name) const;
  const std::string& text(const std::string& name) const;
};

// One corner of a whole trial. A study with no corners has a single one, whose name is empty.
struct Corner {
  std::string name;
  // The trial's inputs and the corner's own.
  Values inputs;

  // The name under which to tell a metric of this corner, such as "hot.gain".
  std::string metric(const std::string& bare) const {
    return name.empty() ? bare : name + "." + bare;
  }
};

// What the server did with a result. The first result of a trial or a run wins.
enum class Receipt { accepted = 1, repeated, conflicting, ignored };

struct Options {
  // A StudySpec of spec.proto as JSON, to create the study or check it. Empty for a stored study.
  std::string spec;
  // By default SIMSCOUT_TOKEN, or for a server on this machine the token that it stored.
  std::optional<std::string> token;
  // The PEM file that an https:// address trusts. By default SIMSCOUT_CA_FILE, or the system's.
  std::optional<std::string> ca_file;
  // Names the simulator, as in {{"solver", "2.1"}}, so that results of different ones never mix.
  std::map<std::string, std::string> fingerprint;
  // How long the server waits for a silent worker.
  double lease_seconds = 30;
  // How long calls keep trying until the server first answers, and in later outages.
  double wait_seconds = 10;
  double patience_seconds = 600;
};

namespace detail {
class Session;
struct Lease;
}  // namespace detail

// A trial or a run to simulate. If its last copy goes with no result told, it returns to the queue;
// from the second time, as a lost one. A result stays on disk until the server has answered for it.
class Leased {
 public:
  // It may not fit in 32 bits.
  std::int64_t id() const;
  const Values& parameters() const;
  // The parameters, with the inputs of its fidelity, and for a run those of its corner.
  const Values& inputs() const;
  double number(const std::string& name) const { return inputs().number(name); }
  std::int64_t integer(const std::string& name) const { return inputs().integer(name); }
  const std::string& text(const std::string& name) const { return inputs().text(name); }
  // Empty if the study has no fidelities.
  const std::string& fidelity() const;
  // For the simulator's random numbers, from 1 to 2^31 - 1. It follows from the study's seed.
  std::int64_t seed() const;
  // Whether its result is no longer wanted. A long simulation may check this, and leave off.
  bool stopped() const;

  // `used` gives the parameters really simulated, if they were rounded.
  Receipt tell(const Values& metrics, const Values& used = {}) const;
  // The design broke the simulator. It spends budget, and methods avoid it.
  Receipt fail(const std::string& reason, const std::string& log = "") const;
  Receipt release() const;

 protected:
  friend class detail::Session;
  explicit Leased(std::shared_ptr<detail::Lease> lease) : lease_(std::move(lease)) {}
  std::shared_ptr<detail::Lease> lease_;
};

// A design, with all of its runs at the last fidelity.
class Trial : public Leased {
 public:
  const std::vector<Corner>& corners() const;
  // Those to simulate in each corner. A study with no benches has one, whose name is empty.
  const std::vector<std::string>& benches() const;
  // How many runs of each corner to average.
  std::int64_t replicates() const;

 private:
  using Leased::Leased;
};

// One call of the simulator. Tell its metrics under their bare names.
class Run : public Leased {
 public:
  // The id of its trial.
  std::int64_t trial() const;
  // Each is empty if the study has none.
  const std::string& bench() const;
  const std::string& corner() const;
  // Counted from 1.
  std::int64_t replicate() const;

 private:
  using Leased::Leased;
};

// Threads may share a study, and its trials and runs may outlive it.
class Study {
 public:
  static constexpr double forever = std::numeric_limits<double>::infinity();

  // The address is HOST:PORT, or https://HOST:PORT for TLS.
  Study(const std::string& address, const std::string& name, const Options& options = {});

  // The next trial, or none once the study is finished. It waits while the rest of the budget is
  // out, even with the caller, and throws if that lasts past the timeout.
  std::optional<Trial> ask(double timeout_seconds = forever) const;
  // Up to `count` trials, or none once the study is finished.
  std::vector<Trial> ask_many(std::uint32_t count, double timeout_seconds = forever) const;
  // As `ask` and `ask_many`, for single runs. The method can then leave runs out.
  std::optional<Run> ask_run(double timeout_seconds = forever) const;
  std::vector<Run> ask_runs(std::uint32_t count, double timeout_seconds = forever) const;
  // A batch shares one sync of the server's disk.
  std::vector<Receipt> tell_many(const std::vector<std::pair<Trial, Values>>& results) const;
  std::vector<Receipt> tell_many(const std::vector<std::pair<Run, Values>>& results) const;

 private:
  std::shared_ptr<detail::Session> session_;
};

}  // namespace simscout
