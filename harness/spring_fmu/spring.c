/* A mass on a damped spring, pushed by a constant force: FMI 2, for both interfaces. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "fmi2Functions.h"

enum { X, V, DX, DV, MASS, SPRINGS_K, DAMPING, FORCE, ENERGY, REALS };
enum { SPRINGS, FAULT, SEED, INTEGERS };
enum { NONE = 1, CRASH, HANG, ERROR, TERMINATE, DISCARD };

typedef struct {
    double real[REALS], time;
    int integer[INTEGERS];
    const fmi2CallbackFunctions *host;
} Spring;

static void update(Spring *s) {
    double *r = s->real, k = r[SPRINGS_K] * s->integer[SPRINGS];
    r[DX] = r[V];
    r[DV] = (r[FORCE] - k * r[X] - r[DAMPING] * r[V]) / r[MASS];
    r[ENERGY] = k * r[X] * r[X] / 2;
}

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String resources,
                              const fmi2CallbackFunctions *host, fmi2Boolean visible, fmi2Boolean logs) {
    Spring *s = malloc(sizeof *s);
    *s = (Spring){{[MASS] = 1, [SPRINGS_K] = 50, [DAMPING] = 4, [FORCE] = 10}, 0, {2, NONE, 7}, host};
    printf("a spring is made\n");
    return s;
}

fmi2Status fmi2DoStep(fmi2Component c, double time, double step, fmi2Boolean is_final) {
    Spring *s = c;
    switch (time < 1 ? NONE : s->integer[FAULT]) {
    case CRASH: abort();
    case HANG: for (;;) pause();
    case ERROR:
        s->host->logger(NULL, "spring", fmi2Error, "error", "the spring broke");
        return fmi2Error;
    case TERMINATE:
    case DISCARD: return fmi2Discard;
    }
    for (int i = 0; i < 1000; i++) {
        update(s);
        s->real[V] += s->real[DV] * step / 1000;
        s->real[X] += s->real[V] * step / 1000;
    }
    s->time = time + step;
    return fmi2OK;
}

#define CALL(name, body, ...) \
    fmi2Status fmi2##name(fmi2Component c, ##__VA_ARGS__) { Spring *s = c; body; return fmi2OK; }
#define EACH for (size_t i = 0; i < n; i++)
typedef const fmi2ValueReference *At;

CALL(GetReal, update(s); EACH x[i] = s->real[at[i]], At at, size_t n, double x[])
CALL(SetReal, EACH s->real[at[i]] = x[i], At at, size_t n, const double x[])
CALL(GetInteger, EACH x[i] = s->integer[at[i]], At at, size_t n, int x[])
CALL(SetInteger, EACH s->integer[at[i]] = x[i], At at, size_t n, const int x[])
CALL(GetContinuousStates, EACH x[i] = s->real[i], double x[], size_t n)
CALL(SetContinuousStates, EACH s->real[i] = x[i], const double x[], size_t n)
CALL(GetDerivatives, update(s); EACH x[i] = s->real[DX + i], double x[], size_t n)
CALL(GetNominalsOfContinuousStates, EACH x[i] = 1, double x[], size_t n)
CALL(NewDiscreteStates, *events = (fmi2EventInfo){0}, fmi2EventInfo *events)
CALL(CompletedIntegratorStep, *event = *ends = 0, int is_final, int *event, int *ends)
CALL(GetBooleanStatus, *x = s->integer[FAULT] == TERMINATE, const fmi2StatusKind kind, int *x)
CALL(GetRealStatus, *x = s->time, const fmi2StatusKind kind, double *x)
void fmi2FreeInstance(fmi2Component c) { free(c); }
