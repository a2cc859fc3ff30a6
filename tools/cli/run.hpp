#pragma once

namespace napgnn::cli {

/// The whole command, for main() and for the Python package. Returns the exit status.
int run_command(int argc, const char* const* argv);

}  // namespace napgnn::cli
