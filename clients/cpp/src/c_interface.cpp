#include "simscout/simscout.h"
#include "simscout/simscout.hpp"

struct simscout_study {
  simscout::Study study;
};

// Steps through a list, and starts again after its end.
template <class Item>
struct simscout_cursor {
  std::vector<Item> items;
  std::size_t passed = 0;

  const Item* current() const { return passed ? &items[passed - 1] : nullptr; }
  const Item* next() {
    passed = (passed + 1) % (items.size() + 1);
    return current();
  }
};

struct simscout_trial {
  explicit simscout_trial(const simscout::Trial& trial)
      : leased(trial),
        corners{trial.corners()},
        benches{trial.benches()},
        replicates(trial.replicates()) {}
  explicit simscout_trial(const simscout::Run& run)
      : leased(run), run(run), corners{{{run.corner(), run.inputs()}}}, benches{{run.bench()}} {}

  simscout::Leased leased;
  std::optional<simscout::Run> run;
  simscout_cursor<simscout::Corner> corners;
  simscout_cursor<std::string> benches;
  int64_t replicates = 1;
  simscout::Values metrics;

  const simscout::Values& inputs() const {
    return corners.current() ? corners.current()->inputs : leased.inputs();
  }
  simscout::Value& metric(const char* name) {
    return metrics[corners.current() && !run ? corners.current()->metric(name) : name];
  }
};

namespace {

thread_local std::string last_error;

// No exception may cross into C.
template <class Result, class Work>
Result guarded(Result failure, Work work) {
  try {
    return work();
  } catch (const std::exception& error) {
    last_error = error.what();
    return failure;
  }
}

std::string or_empty(const char* text) { return text ? text : ""; }

template <class Ask>
int hand_out(simscout_trial** trial, Ask ask) {
  *trial = nullptr;
  return guarded<int>(SIMSCOUT_ERROR, [&] {
    if (const auto next = ask()) *trial = new simscout_trial(*next);
    return *trial ? 1 : 0;
  });
}

}  // namespace

const char* simscout_error() { return last_error.c_str(); }

simscout_study* simscout_open(const char* address, const char* name, const char* spec,
                              const char* simulator) {
  return guarded<simscout_study*>(nullptr, [&] {
    simscout::Options options;
    options.spec = or_empty(spec);
    if (simulator && *simulator) options.fingerprint["simulator"] = simulator;
    return new simscout_study{{or_empty(address), or_empty(name), options}};
  });
}

void simscout_close(simscout_study* study) { delete study; }

int simscout_ask(simscout_study* study, simscout_trial** trial) {
  return hand_out(trial, [&] { return study->study.ask(); });
}

int simscout_ask_run(simscout_study* study, simscout_run** run) {
  return hand_out(run, [&] { return study->study.ask_run(); });
}

void simscout_free(simscout_trial* trial) { delete trial; }

int64_t simscout_id(const simscout_trial* trial) { return trial->leased.id(); }
int64_t simscout_seed(const simscout_trial* trial) { return trial->leased.seed(); }
int64_t simscout_replicates(const simscout_trial* trial) { return trial->replicates; }
int64_t simscout_replicate(const simscout_run* run) { return run->run ? run->run->replicate() : 0; }
int simscout_stopped(const simscout_trial* trial) { return trial->leased.stopped(); }

int64_t simscout_trial_id(const simscout_run* run) {
  return run->run ? run->run->trial() : run->leased.id();
}

const char* simscout_next_corner(simscout_trial* trial) {
  return trial->corners.next() ? simscout_corner(trial) : nullptr;
}

const char* simscout_next_bench(simscout_trial* trial) {
  return trial->benches.next() ? simscout_bench(trial) : nullptr;
}

const char* simscout_corner(const simscout_trial* trial) {
  if (trial->run) return trial->run->corner().c_str();
  return trial->corners.current() ? trial->corners.current()->name.c_str() : "";
}

const char* simscout_bench(const simscout_trial* trial) {
  if (trial->run) return trial->run->bench().c_str();
  return trial->benches.current() ? trial->benches.current()->c_str() : "";
}

const char* simscout_fidelity(const simscout_trial* trial) {
  return trial->leased.fidelity().c_str();
}

int simscout_number(const simscout_trial* trial, const char* name, double* value) {
  return guarded<int>(SIMSCOUT_ERROR, [&] {
    *value = trial->inputs().number(name);
    return 0;
  });
}

int simscout_integer(const simscout_trial* trial, const char* name, int64_t* value) {
  return guarded<int>(SIMSCOUT_ERROR, [&] {
    *value = trial->inputs().integer(name);
    return 0;
  });
}

const char* simscout_text(const simscout_trial* trial, const char* name) {
  return guarded<const char*>(nullptr, [&] { return trial->inputs().text(name).c_str(); });
}

void simscout_set_number(simscout_trial* trial, const char* name, double value) {
  trial->metric(name) = value;
}

void simscout_set_flag(simscout_trial* trial, const char* name, int value) {
  trial->metric(name) = value != 0;
}

void simscout_set_text(simscout_trial* trial, const char* name, const char* value) {
  trial->metric(name) = value ? simscout::Value(value) : simscout::Value();
}

void simscout_set_numbers(simscout_trial* trial, const char* name, const double* values,
                          size_t count) {
  trial->metric(name) = std::vector<double>(values, values + count);
}

int simscout_tell(simscout_trial* trial) {
  return guarded<int>(SIMSCOUT_ERROR, [&] { return int(trial->leased.tell(trial->metrics)); });
}

int simscout_fail(simscout_trial* trial, const char* reason) {
  return guarded<int>(SIMSCOUT_ERROR, [&] { return int(trial->leased.fail(or_empty(reason))); });
}
