// try_options COMMAND ARGUMENTS OPTION...: calls the command on that many missing files with each option in
// turn, and prints a line for each answer.

#include <iostream>
#include <napgnn/napgnn.hpp>
#include <napgnn/train.hpp>

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(std::stoi(argv[2]), "./absent");
  for (int i = 3; i < argc; ++i) {
    try {
      std::cout << napgnn::run_command(argv[1], arguments, {{argv[i], "true"}}) << '\n';
    } catch (const napgnn::Error& error) {
      std::cout << error.what() << '\n';
    }
  }
}
