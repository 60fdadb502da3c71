// Usage: filter_cpp ADDRESS, for examples/clients/filter.toml.
#include <iostream>
#include <simscout/simscout.hpp>

int main(int argc, char** argv) try {
  simscout::Study study(argc > 1 ? argv[1] : "127.0.0.1:7340", "filter");
  while (auto trial = study.ask()) {
    simscout::Values metrics;
    for (const simscout::Corner& corner : trial->corners()) {
      const double r = corner.inputs.number("r") * corner.inputs.number("drift");
      metrics[corner.metric("bw")] = 1 / (6.2832 * r * corner.inputs.number("c"));
    }
    trial->tell(metrics);
  }
} catch (const simscout::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
