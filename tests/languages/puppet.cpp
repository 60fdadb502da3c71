// Does what each line of stdin says, and answers with a line. puppet.mjs is its twin.
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <simscout/simscout.hpp>
#include <thread>

namespace {

std::optional<simscout::Study> study;
std::map<std::int64_t, simscout::Trial> trials;

std::string word(simscout::Receipt receipt) {
  const char* words[] = {"", "accepted", "repeated", "conflicting", "ignored"};
  return words[static_cast<int>(receipt)];
}

simscout::Values echo(const simscout::Trial& trial) {
  simscout::Values metrics;
  for (const auto& corner : trial.corners()) {
    metrics[corner.metric("real")] = corner.inputs.number("x") * corner.inputs.number("gain");
    metrics[corner.metric("whole")] = corner.inputs.integer("n") * trial.replicates();
    metrics[corner.metric("label")] = corner.inputs.text("kind");
    metrics[corner.metric("flag")] = false;
    metrics[corner.metric("missing")] = std::nan("");
  }
  return metrics;
}

std::string obey(const std::string& command, double number, char** argv) {
  if (command == "open") {
    simscout::Options options;
    options.spec = argv[3];
    if (*argv[4]) options.fingerprint["solver"] = argv[4];
    options.lease_seconds = number;
    options.wait_seconds = 0.5;
    if (const char* patience = std::getenv("PATIENCE")) options.patience_seconds = atof(patience);
    if (const char* ca_file = std::getenv("CA_OPTION")) options.ca_file = ca_file;
    study.emplace(argv[1], argv[2], options);
    return "open";
  }
  if (command == "ask" || command == "peek") {
    std::string ids;
    for (const auto& trial : study->ask_many(number, command == "ask" ? 60 : 0)) {
      trials.insert_or_assign(trial.id(), trial);
      ids += std::to_string(trial.id()) + " ";
    }
    return ids.empty() ? "finished" : ids;
  }
  if (command == "tell_all") {
    std::vector<std::pair<simscout::Trial, simscout::Values>> results;
    for (const auto& [id, trial] : trials) {
      results.emplace_back(trial, echo(trial));
      results.back().second["padding"] = std::string(number, 'x');
    }
    std::string words;
    for (const auto receipt : study->tell_many(results)) words += word(receipt) + " ";
    return words;
  }
  if (command == "block") {
    std::this_thread::sleep_for(std::chrono::duration<double>(number));
    return "awake";
  }
  if (command == "drop") return std::to_string(study->ask()->id());
  const simscout::Trial& trial = trials.at(number);
  if (command == "tell") return word(trial.tell(echo(trial)));
  if (command == "round") return word(trial.tell(echo(trial), {{"x", 0.5}}));
  if (command == "misround") return word(trial.tell(echo(trial), {{"y", 0.5}}));
  if (command == "fail") {
    return word(trial.fail("5 µs \xED\xA0", std::string(5'000'000, '.') + "end"));
  }
  if (command == "release") return word(trial.release());
  return trial.stopped() ? "stopped" : "wanted";
}

}  // namespace

int main(int, char** argv) {
  std::string command;
  for (double number; std::cin >> command >> number;) {
    std::string answer;
    try {
      answer = obey(command, number, argv);
    } catch (const simscout::Paused& error) {
      answer = std::string("paused: ") + error.what();
    } catch (const simscout::Error& error) {
      answer = std::string("error: ") + error.what();
    }
    for (char& character : answer) character = character == '\n' ? ' ' : character;
    std::cout << answer << std::endl;
  }
  study.reset();
  trials.clear();
}
