#pragma once

#include <stdexcept>

namespace napgnn {

/// Anything that napgnn refuses or cannot do. The message is one line: the file or operation, the place in
/// it, and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The call was wrong, whatever the data: an unknown name, or a value out of range.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// An input does not exist.
class MissingFileError : public Error {
 public:
  using Error::Error;
};

/// An output exists, and the call did not allow replacing it.
class ExistingFileError : public Error {
 public:
  using Error::Error;
};

}  // namespace napgnn
