/* A worker for a simscout server, in C. Heartbeats and retries happen behind these calls.
 *
 * A call that fails gives NULL or SIMSCOUT_ERROR, and simscout_error() says why. Threads may share
 * a study; each trial or run is for one thread at a time.
 */
#ifndef SIMSCOUT_H
#define SIMSCOUT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct simscout_study simscout_study;
/* A design, with all of its runs at the last fidelity. */
typedef struct simscout_trial simscout_trial;
/* One call of the simulator. Each function of a trial takes a run too, as a trial with one corner,
 * one bench and one replicate, whose metrics keep their bare names. */
typedef simscout_trial simscout_run;

/* The last four are what the server did with a result. The first one of a trial or run wins. */
enum {
  SIMSCOUT_ERROR = -1,
  SIMSCOUT_ACCEPTED = 1,
  SIMSCOUT_REPEATED,
  SIMSCOUT_CONFLICTING,
  SIMSCOUT_IGNORED
};

/* Why this thread's last failed call failed. */
const char* simscout_error(void);

/* The address is HOST:PORT, or https://HOST:PORT for TLS. SIMSCOUT_TOKEN and SIMSCOUT_CA_FILE
 * apply. `spec` is NULL for a stored study, or else a StudySpec of spec.proto as JSON. `simulator`
 * is NULL, or names the simulator and its version, so that results of different ones never mix. */
simscout_study* simscout_open(const char* address, const char* name, const char* spec,
                              const char* simulator);
void simscout_close(simscout_study* study);

/* Gives 1 and a trial, or 0 once the study is finished. It waits while the rest of the budget is
 * out, even with the caller. */
int simscout_ask(simscout_study* study, simscout_trial** trial);
/* The same for a single run. The method can then leave runs out. */
int simscout_ask_run(simscout_study* study, simscout_run** run);
/* Frees the trial. With no result told, it returns to the queue; from the second time, as a lost
 * one. */
void simscout_free(simscout_trial* trial);

/* It may not fit in 32 bits. */
int64_t simscout_id(const simscout_trial* trial);
/* The id of the run's trial. */
int64_t simscout_trial_id(const simscout_run* run);
/* Which replicate the run is, counted from 1. A whole trial gives 0. */
int64_t simscout_replicate(const simscout_run* run);
/* For the simulator's random numbers, from 1 to 2^31 - 1. It follows from the study's seed. */
int64_t simscout_seed(const simscout_trial* trial);
/* How many runs of each corner to average. */
int64_t simscout_replicates(const simscout_trial* trial);
/* 1 if its result is no longer wanted, so that a long simulation may leave off. */
int simscout_stopped(const simscout_trial* trial);

/* Moves on to the trial's next corner and gives its name, or NULL after the last. In a corner, the
 * getters see its inputs too, and the setters set its metrics. A study with no corners has a single
 * one, named "". */
const char* simscout_next_corner(simscout_trial* trial);
/* The same for the benches, each of which is simulated in each corner. Set a metric that several
 * benches report under a name such as "ac.gain". */
const char* simscout_next_bench(simscout_trial* trial);

/* The names of a run, or those that a whole trial has moved on to. "" if there is none. */
const char* simscout_corner(const simscout_trial* trial);
const char* simscout_bench(const simscout_trial* trial);
const char* simscout_fidelity(const simscout_trial* trial);

/* Getters of the parameters, and of the inputs of the fidelity and the corner. The first two give 0
 * if all is well. Text lasts as long as its trial. */
int simscout_number(const simscout_trial* trial, const char* name, double* value);
int simscout_integer(const simscout_trial* trial, const char* name, int64_t* value);
const char* simscout_text(const simscout_trial* trial, const char* name);

/* Setters of metrics, which simscout_tell sends. Set NAN for one that was not obtained. */
void simscout_set_number(simscout_trial* trial, const char* name, double value);
void simscout_set_flag(simscout_trial* trial, const char* name, int value);
void simscout_set_text(simscout_trial* trial, const char* name, const char* value);
/* A list, such as a curve. It is copied, and NAN marks a gap. */
void simscout_set_numbers(simscout_trial* trial, const char* name, const double* values,
                          size_t count);

/* Each gives a receipt. After SIMSCOUT_ERROR it is safe to call again, and the result stays on disk
 * for the next simscout_open to deliver. */
int simscout_tell(simscout_trial* trial);
/* The design broke the simulator. It spends budget, and methods avoid it. */
int simscout_fail(simscout_trial* trial, const char* reason);

#ifdef __cplusplus
}
#endif
#endif
