#include <google/protobuf/util/json_util.h>
#include <unistd.h>

#include <random>
#include <set>
#include <tuple>

#include "host.hpp"
#include "heartbeats.hpp"
#include "outbox.hpp"
#include "wire.hpp"

namespace simscout {
namespace detail {

struct Lease {
  std::shared_ptr<Session> session;
  Heartbeats::Key key;
  Values parameters, inputs;
  std::string fidelity;
  std::int64_t seed = 0;
  bool is_handed_out = false;

  // Of a whole trial.
  std::vector<Corner> corners;
  std::vector<std::string> benches;
  std::int64_t replicates = 1;

  // Of a run.
  std::int64_t trial = 0, replicate = 1;
  std::string bench, corner;

  ~Lease();

  v1::Result result(v1::Ending ending) const {
    v1::Result result;
    result.set_trial(key.first);
    result.set_request_id(key.second);
    result.set_ending(ending);
    return result;
  }
};

using Leases = std::vector<std::shared_ptr<Lease>>;

// What a study shares with its trials and runs.
class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(const std::string& address, const std::string& name, const Options& options)
      : connection_(address, options),
        name_(as_utf8(name)),
        outbox_(connection_, name_),
        heartbeats(connection_, name_, options.lease_seconds) {
    char host[256] = {};
    gethostname(host, sizeof host - 1);
    ask_.set_study(name_);
    ask_.set_lease_seconds(options.lease_seconds);
    ask_.set_worker(host + (":" + std::to_string(getpid())));
    ask_.mutable_process()->set_host(host);
    ask_.mutable_process()->set_pid(getpid());
    for (const auto& [part, digest] : options.fingerprint) {
      (*ask_.mutable_fingerprint())[as_utf8(part)] = as_utf8(digest);
    }
    study_ = options.spec.empty() ? fetch() : create(options.spec);
    if (!study_.fingerprint().empty() && options.fingerprint.empty()) {
      warn(name_ + ": its results come from a simulator that this client cannot be checked "
           "against. If yours is another one, give the study another name.");
    }
    outbox_.deliver_leftovers();
  }

  // Kind is Trial or Run.
  template <class Kind>
  std::vector<Kind> ask(std::uint32_t count, double timeout) {
    std::vector<Kind> leased;
    for (const auto& lease : ask(count, timeout, std::is_same_v<Kind, Run>)) {
      leased.push_back(Kind(lease));
    }
    return leased;
  }

  Leases ask(std::uint32_t count, double timeout, bool runs) {
    const std::string noun = runs ? "run" : "trial";
    if (!count) throw Error("Ask for at least one " + noun + ".");
    const double deadline = seconds_now() + timeout;
    std::random_device random;
    v1::AskRequest request = ask_;
    request.set_count(count);
    request.set_runs(runs);
    for (int n = 0; n < 4; ++n) *request.mutable_request_id() += std::to_string(random());
    v1::AskResponse reply;
    do {
      request.set_wait_seconds(std::clamp(deadline - seconds_now(), 0.0, 10.0));
      connection_.call("Ask", request, reply, request.wait_seconds() + 60);
      if (reply.status() == v1::ASK_STATUS_PAUSED) {
        throw Paused("The study \"" + name_ + "\" is paused: " + reply.reason());
      }
      if (reply.status() != v1::ASK_STATUS_WAIT) return hold(request, reply);
      if (!reply.reason().empty()) warn_once_(name_ + ": waiting, because " + reply.reason() + ".");
    } while (seconds_now() < deadline);
    throw Error('"' + name_ + "\" had no " + noun + " to give in time.");
  }

  std::vector<Receipt> tell(const std::vector<v1::Result>& results) {
    const std::vector<Receipt> receipts = outbox_.tell(results);
    for (const auto& told : results) heartbeats.drop({told.trial(), told.request_id()});
    return receipts;
  }

  template <class Kind>
  std::vector<Receipt> tell(const std::vector<std::pair<Kind, Values>>& measured) {
    std::vector<v1::Result> results;
    for (const auto& [leased, metrics] : measured) {
      const Lease& lease = *leased.lease_;
      if (lease.session.get() != this) {
        throw Error("Tell " + name_of(lease.key.first) + " to its own study.");
      }
      results.push_back(lease.result(v1::ENDING_MEASURED));
      put_values(*results.back().mutable_metrics(), metrics);
    }
    return tell(results);
  }

  // A destructor must not wait long. After one miss, the other leases are left to expire.
  void abandon(const Lease& lease) {
    if (!heartbeats.drop(lease.key) || seconds_now() < silent_until_) return;
    v1::TellRequest request;
    request.set_study(name_);
    v1::Result& result = *request.add_results() = lease.result(v1::ENDING_RELEASED);
    // A released trial comes straight back, so a loop that skips one would never get past it.
    if (lease.is_handed_out && was_dropped_before(lease.key.first)) {
      result.set_ending(v1::ENDING_LOST);
      result.set_reason("a worker dropped it more than once with no result");
      warn_once_(capitalized(name_of(lease.key.first)) + ": " + result.reason() +
                 ". If its design breaks the simulator, call fail.");
    }
    v1::TellResponse reply;
    if (!connection_.attempt("Tell", request, reply, 3)) silent_until_ = seconds_now() + 10;
  }

 private:
  bool was_dropped_before(std::int64_t id) {
    const std::lock_guard lock(dropped_mutex_);
    return !dropped_.insert(id).second;
  }

  v1::Study fetch() {
    v1::GetStudyRequest request;
    request.set_study(name_);
    v1::GetStudyResponse reply;
    connection_.call("GetStudy", request, reply);
    return reply.study();
  }

  v1::Study create(const std::string& spec) {
    v1::CreateStudyRequest request;
    request.set_study(name_);
    *request.mutable_simulator()->mutable_fingerprint() = ask_.fingerprint();
    const auto status = google::protobuf::util::JsonStringToMessage(spec, request.mutable_spec());
    if (!status.ok()) throw Error("spec: it is no StudySpec as JSON: " + status.ToString());
    v1::CreateStudyResponse reply;
    connection_.call("CreateStudy", request, reply);
    return reply.study();
  }

  // The inputs of a run. A result means something else in a study of another shape.
  static auto shape(const v1::StudySpec& spec) {
    std::set<std::string> parameters, benches;
    std::map<std::string, Values> corners;
    std::vector<std::pair<std::string, Values>> fidelities;
    for (const auto& parameter : spec.parameters()) parameters.insert(parameter.name());
    for (const auto& bench : spec.benches()) benches.insert(bench.name());
    for (const auto& corner : spec.corners()) corners[corner.name()] = get_values(corner.inputs());
    for (const auto& fidelity : spec.fidelities()) {
      fidelities.emplace_back(fidelity.name(), get_values(fidelity.inputs()));
    }
    return std::tuple(parameters, benches, corners, fidelities);
  }

  // If this throws, the leases' destructors give them back.
  Leases hold(const v1::AskRequest& request, const v1::AskResponse& reply) {
    Leases leases;
    const auto add = [&](const auto& message) -> Lease& {
      Lease& lease = *leases.emplace_back(std::make_shared<Lease>());
      lease.session = shared_from_this();
      lease.key = {message.id(), request.request_id()};
      lease.inputs = lease.parameters = get_values(message.parameters());
      lease.seed = message.seed();
      heartbeats.hold(lease.key);
      return lease;
    };
    for (const auto& trial : reply.trials()) add(trial);
    for (const auto& run : reply.runs()) describe_run(add(run), run);
    if (request.runs() && reply.trials_size()) {
      throw Error("The server is too old to lease single runs. Upgrade it, or ask for trials.");
    }
    const std::lock_guard lock(study_mutex_);
    if (reply.revision() != study_.revision()) {
      const v1::Study revised = fetch();
      if (shape(revised.spec()) != shape(study_.spec())) {
        throw Error("The study \"" + name_ + "\" now has other parameters, corners, benches or "
                    "fidelities. Check that this program suits them, and start it again.");
      }
      study_ = revised;
    }
    for (const auto& lease : leases) {
      if (!request.runs()) describe_trial(*lease, study_.spec());
      lease->is_handed_out = true;
    }
    return leases;
  }

  static void describe_run(Lease& lease, const v1::Run& run) {
    // A sample may replace a parameter's value.
    for (const auto& [name, value] : get_values(run.inputs())) lease.inputs[name] = value;
    lease.trial = run.trial();
    lease.bench = run.bench();
    lease.corner = run.corner();
    lease.fidelity = run.fidelity();
    lease.replicate = run.replicate();
  }

  static void describe_trial(Lease& lease, const v1::StudySpec& spec) {
    if (spec.fidelities_size()) {
      const v1::Fidelity& last = *spec.fidelities().rbegin();
      lease.fidelity = last.name();
      lease.inputs.merge(get_values(last.inputs()));
    }
    lease.replicates = std::max<std::int64_t>(spec.replicates(), 1);
    for (const auto& bench : spec.benches()) lease.benches.push_back(bench.name());
    if (lease.benches.empty()) lease.benches.emplace_back();
    for (const auto& corner : spec.corners()) {
      lease.corners.push_back({corner.name(), get_values(corner.inputs())});
    }
    if (lease.corners.empty()) lease.corners.emplace_back();
    for (Corner& corner : lease.corners) corner.inputs.merge(Values(lease.inputs));
  }

  Connection connection_;
  const std::string name_;
  Outbox outbox_;
  WarnOnce warn_once_;
  v1::AskRequest ask_;
  std::mutex dropped_mutex_;
  std::set<std::int64_t> dropped_;
  std::mutex study_mutex_;
  v1::Study study_;
  std::atomic<double> silent_until_ = 0;

 public:
  Heartbeats heartbeats;
};

Lease::~Lease() { session->abandon(*this); }

template <class Kind>
std::optional<Kind> first_of(const std::vector<Kind>& leased) {
  return leased.empty() ? std::nullopt : std::optional(leased[0]);
}

}  // namespace detail

std::int64_t Leased::id() const { return lease_->key.first; }
const Values& Leased::parameters() const { return lease_->parameters; }
const Values& Leased::inputs() const { return lease_->inputs; }
const std::string& Leased::fidelity() const { return lease_->fidelity; }
std::int64_t Leased::seed() const { return lease_->seed; }
bool Leased::stopped() const { return lease_->session->heartbeats.is_stopped(lease_->key); }

Receipt Leased::tell(const Values& metrics, const Values& used) const {
  v1::Result result = lease_->result(v1::ENDING_MEASURED);
  detail::put_values(*result.mutable_metrics(), metrics);
  detail::put_values(*result.mutable_used(), used);
  return lease_->session->tell({result}).at(0);
}

Receipt Leased::fail(const std::string& reason, const std::string& log) const {
  constexpr std::size_t kept = 32'000;  // no fewer bytes than the server keeps of either
  v1::Result result = lease_->result(v1::ENDING_FAILED);
  result.set_reason(detail::as_utf8(reason.substr(0, kept)));
  result.set_log(detail::as_utf8(log.substr(log.size() - std::min(log.size(), kept))));
  return lease_->session->tell({result}).at(0);
}

Receipt Leased::release() const {
  return lease_->session->tell({lease_->result(v1::ENDING_RELEASED)}).at(0);
}

const std::vector<Corner>& Trial::corners() const { return lease_->corners; }
const std::vector<std::string>& Trial::benches() const { return lease_->benches; }
std::int64_t Trial::replicates() const { return lease_->replicates; }

std::int64_t Run::trial() const { return lease_->trial; }
const std::string& Run::bench() const { return lease_->bench; }
const std::string& Run::corner() const { return lease_->corner; }
std::int64_t Run::replicate() const { return lease_->replicate; }

Study::Study(const std::string& address, const std::string& name, const Options& options)
    : session_(std::make_shared<detail::Session>(address, name, options)) {}

std::optional<Trial> Study::ask(double timeout_seconds) const {
  return detail::first_of(ask_many(1, timeout_seconds));
}

std::vector<Trial> Study::ask_many(std::uint32_t count, double timeout_seconds) const {
  return session_->ask<Trial>(count, timeout_seconds);
}

std::optional<Run> Study::ask_run(double timeout_seconds) const {
  return detail::first_of(ask_runs(1, timeout_seconds));
}

std::vector<Run> Study::ask_runs(std::uint32_t count, double timeout_seconds) const {
  return session_->ask<Run>(count, timeout_seconds);
}

std::vector<Receipt> Study::tell_many(const std::vector<std::pair<Trial, Values>>& results) const {
  return session_->tell(results);
}

std::vector<Receipt> Study::tell_many(const std::vector<std::pair<Run, Values>>& results) const {
  return session_->tell(results);
}

}  // namespace simscout
