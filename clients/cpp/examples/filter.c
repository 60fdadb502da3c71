/* Usage: filter_c ADDRESS, for examples/clients/filter.toml. */
#include <simscout/simscout.h>
#include <stdio.h>

static int simulate(simscout_trial* trial) {
  while (simscout_next_corner(trial)) {
    double r, c, drift;
    if (simscout_number(trial, "r", &r) || simscout_number(trial, "c", &c) ||
        simscout_number(trial, "drift", &drift)) {
      return SIMSCOUT_ERROR;
    }
    simscout_set_number(trial, "bw", 1 / (6.2832 * r * drift * c));
  }
  return simscout_tell(trial);
}

int main(int argc, char** argv) {
  const char* address = argc > 1 ? argv[1] : "127.0.0.1:7340";
  simscout_study* study = simscout_open(address, "filter", NULL, NULL);
  simscout_trial* trial;
  int status = study ? 1 : SIMSCOUT_ERROR;
  while (status > 0 && (status = simscout_ask(study, &trial)) > 0) {
    status = simulate(trial);
    simscout_free(trial);
  }
  if (status == SIMSCOUT_ERROR) fprintf(stderr, "%s\n", simscout_error());
  simscout_close(study);
  return status == SIMSCOUT_ERROR;
}
