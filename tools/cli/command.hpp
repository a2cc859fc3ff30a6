#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace napgnn::cli {

/// One argument of a command. A name with no dashes is a positional argument, required unless in brackets.
struct Argument {
  using Setter = std::function<void(const std::string&)>;

  std::string name;
  std::string value_name;  ///< Shown in the help: N, FILE.
  std::string help;
  std::variant<bool*, std::string*, Setter> target;  ///< bool* makes a flag that takes no value.
};

/// A command as plain data, so that only run.cpp pays for compiling the argument parser.
/// `run` owns what the arguments point to, and returns the exit status.
struct Command {
  std::string name;
  std::string help;
  std::vector<Argument> arguments;
  std::function<int()> run;
};

}  // namespace napgnn::cli
