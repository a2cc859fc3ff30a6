#include "run.hpp"

int main(int argc, char** argv) { return napgnn::cli::run_command(argc, argv); }
