// The napgnn command: parses the arguments, runs one command, and turns exceptions into one line and a
// status.

#include "run.hpp"

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <new>

#include "commands.hpp"
#include "core/names.hpp"
#include "napgnn/error.hpp"
#include "terminal.hpp"

namespace napgnn::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongCall = 2;

int report(const std::string& message, int status) {
  std::fprintf(stderr, "error: %s\n", printable(message).c_str());
  return status;
}

void declare(CLI::App& app, const Argument& argument) {
  if (bool* const* flag = std::get_if<bool*>(&argument.target)) {
    app.add_flag(argument.name, **flag, argument.help);
    return;
  }
  const auto set = [target = argument.target](const std::string& value) {
    if (std::string* const* text = std::get_if<std::string*>(&target)) {
      **text = value;
    } else {
      std::get<Argument::Setter>(target)(value);
    }
  };
  const bool optional = argument.name.starts_with('[');
  const std::string name = optional ? argument.name.substr(1, argument.name.size() - 2) : argument.name;
  app.add_option_function<std::string>(name, set, argument.help)
      ->type_name(argument.value_name)
      ->required(!optional && !name.starts_with("-"));
}

/// Refuses the first argument that the parser could not place.
void refuse_extras(const Command& command, const std::vector<std::string>& extras) {
  if (extras.empty()) return;
  const std::string& extra = extras.front();
  if (!extra.starts_with("-")) throw UsageError("unexpected argument '" + extra + "'");
  std::vector<std::string> flags = names_of(command.arguments);
  std::erase_if(flags, [](const std::string& name) { return !name.starts_with("-"); });
  fail_unknown("flag", extra.substr(0, extra.find('=')), flags);
}

int run(int argc, const char* const* argv) {
  const std::vector<Command> commands = all_commands();
  CLI::App app("Graph neural networks with normalized attention.", "napgnn");
  app.set_version_flag("--version", "napgnn " NAPGNN_VERSION);
  app.require_subcommand(0, 1);
  for (const Command& command : commands) {
    CLI::App* parser = app.add_subcommand(command.name, command.help)->allow_extras();
    for (const Argument& argument : command.arguments) declare(*parser, argument);
  }
  if (argc > 1 && argv[1][0] != '-') find_named(commands, "command", argv[1]);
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
  const Command& command = find_named(commands, "command", chosen.get_name());
  refuse_extras(command, chosen.remaining());
  return command.run();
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
