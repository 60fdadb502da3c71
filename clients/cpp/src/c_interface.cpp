#include "simscout/simscout.h"
#include "simscout/simscout.hpp"

struct simscout_study {
  simscout::Study study;
};

struct simscout_trial {
  simscout::Trial trial;
  std::size_t next_corner = 0;
  const simscout::Corner* corner = nullptr;
  simscout::Values metrics = {};

  const simscout::Values& inputs() const { return corner ? corner->inputs : trial.parameters(); }
  simscout::Value& metric(const char* name) {
    return metrics[corner ? corner->metric(name) : name];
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
  *trial = nullptr;
  return guarded<int>(SIMSCOUT_ERROR, [&] {
    if (const auto next = study->study.ask()) *trial = new simscout_trial{*next};
    return *trial ? 1 : 0;
  });
}

void simscout_free(simscout_trial* trial) { delete trial; }

int64_t simscout_id(const simscout_trial* trial) { return trial->trial.id(); }
int64_t simscout_replicates(const simscout_trial* trial) { return trial->trial.replicates(); }
int simscout_stopped(const simscout_trial* trial) { return trial->trial.stopped(); }

const char* simscout_next_corner(simscout_trial* trial) {
  const auto& corners = trial->trial.corners();
  trial->corner = trial->next_corner < corners.size() ? &corners[trial->next_corner] : nullptr;
  trial->next_corner = trial->corner ? trial->next_corner + 1 : 0;
  return trial->corner ? trial->corner->name.c_str() : nullptr;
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

int simscout_tell(simscout_trial* trial) {
  return guarded<int>(SIMSCOUT_ERROR, [&] { return int(trial->trial.tell(trial->metrics)); });
}

int simscout_fail(simscout_trial* trial, const char* reason) {
  return guarded<int>(SIMSCOUT_ERROR, [&] { return int(trial->trial.fail(or_empty(reason))); });
}
