// The napgnn command: parses the arguments, runs one command, and turns exceptions into one line and a
// status.

#include "run.hpp"

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <new>

#include "bench.hpp"
#include "core/names.hpp"
#include "interrupt.hpp"
#include "launcher.hpp"
#include "progress.hpp"
#include "results.hpp"
#include "terminal.hpp"

namespace napgnn::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongCall = 2;

int report(const std::string& message, int status) {
  std::fprintf(stderr, "error: %s\n", printable(message).c_str());
  return status;
}

void declare(CLI::App& parser, const Option& option, Options& given) {
  const std::string flag = flag_of(option.name);
  std::string help = option.help + (option.choices ? ": " + join(option.choices()) : "");
  if (!option.default_text.empty()) help += " (default: " + option.default_text + ")";
  const char* const usual_name = option.type == Option::Type::kText      ? "NAME"
                                 : option.type == Option::Type::kInteger ? "N"
                                                                         : "X";
  const auto set = [&given, name = option.name](const std::string& text) { given[name] = text; };
  CLI::Option* const declared =
      option.type == Option::Type::kSwitch
          ? parser.add_flag_function(
                flag, [set](int64_t count) { set(count > 0 ? "true" : "false"); }, help)
          : parser.add_option_function<std::string>(flag, set, help)
                ->type_name(option.value_name.empty() ? usual_name : option.value_name);
  if (!option.group.empty()) declared->group(option.group);
}

void declare(CLI::App& app, const Command& command, Call& call, bool& json) {
  CLI::App& parser = *app.add_subcommand(command.name, command.summary)->allow_extras();
  parser.footer("Example:\n  " + command.example);
  parser.add_flag("--json", json, "Print one JSON object");
  for (const Command::Argument& argument : command.arguments) {
    const bool optional = argument.name.starts_with('[');
    parser
        .add_option_function<std::string>(
            optional ? argument.name.substr(1, argument.name.size() - 2) : argument.name,
            [&call](const std::string& text) { call.arguments.push_back(text); }, argument.help)
        ->type_name("")
        ->required(!optional);
  }
  for (const Option& option : command.options) declare(parser, option, call.options);
}

/// Refuses the first argument that the parser could not place.
void refuse_extras(const Command& command, const std::vector<std::string>& extras) {
  if (extras.empty()) return;
  const std::string& extra = extras.front();
  if (!extra.starts_with("-")) throw UsageError("unexpected argument '" + extra + "'");
  std::vector<std::string> flags = {"--json"};
  for (const Option& option : command.options) flags.push_back(flag_of(option.name));
  fail_unknown("flag", extra.substr(0, extra.find('=')), flags);
}

Outcome run_in_terminal(const Command& command, Call call) {
  ProgressDisplay display;
  call.notify = call.inform = [&display](const std::string& note) {
    display.erase();
    print_note(note);
  };
  call.on_plan = print_plan;
  call.rank = launched_share();
  call.rank_on_machine = local_share();
  call.join_ranks = join_ranks;
  const bool shows = call.rank.index == 0 || command.name != "train";
  call.progress = [&display, shows, catching = false](int64_t done, int64_t total,
                                                      const auto& status) mutable {
    // Until there is work to save, Ctrl-C just ends the process.
    if (!std::exchange(catching, true)) catch_interrupts();
    if (shows && total > 0 && display.due(done, total)) display.show(done, total, status());
    return !interrupted();
  };
  return command.run(std::move(call));
}

int run(int argc, const char* const* argv) {
  std::vector<Command> all = commands();
  all.push_back(bench_command());
  CLI::App app("Graph neural networks with normalized attention.", "napgnn");
  app.set_version_flag("--version", "napgnn " NAPGNN_VERSION);
  app.require_subcommand(0, 1);
  Call call;
  bool json = false;
  for (const Command& command : all) declare(app, command, call, json);
  if (argc > 1 && argv[1][0] != '-') find_named(all, "command", argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  if (app.get_subcommands().empty()) {
    std::fputs(app.help().c_str(), stderr);
    return kWrongCall;
  }
  const CLI::App& chosen = *app.get_subcommands().front();
  const Command& command = find_named(all, "command", chosen.get_name());
  refuse_extras(command, chosen.remaining());
  const Outcome outcome = run_in_terminal(command, std::move(call));
  print_outcome(outcome, json);
  return outcome.stopped ? interrupted_status() : 0;
}

}  // namespace

int run_command(int argc, const char* const* argv) {
  // A file-size limit should fail the write, which cleans up, rather than kill the process.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = run(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      return report("standard output: cannot write", kFailed);
    }
    return status;
  } catch (const napgnn::UsageError& error) {
    return report(error.what(), kWrongCall);
  } catch (const std::bad_alloc&) {
    return report("out of memory", kFailed);
  } catch (const std::exception& error) {
    return report(error.what(), kFailed);
  }
}

}  // namespace napgnn::cli
