#pragma once

// What the files of the C interface share.

#include "core/fail.hpp"
#include "napgnn/model.hpp"
#include "napgnn/napgnn.h"

struct napgnn_graph {
  napgnn::Dataset data;
};

struct napgnn_matrix {
  napgnn::Matrix matrix;
  std::vector<int32_t> classes;
  std::string notes;
  std::vector<int32_t> src, dst;
};

namespace napgnn::c_api {

inline thread_local std::string last_error;

inline napgnn_status failed(const char* message, napgnn_status status) noexcept {
  try {
    last_error = message;
  } catch (const std::bad_alloc&) {
    last_error.clear();
  }
  return status;
}

/// No exception may cross into C.
template <class Body>
napgnn_status guarded(const Body& body) noexcept {
  try {
    body();
    return NAPGNN_OK;
  } catch (const napgnn::UsageError& error) {
    return failed(error.what(), NAPGNN_WRONG_CALL);
  } catch (const std::bad_alloc&) {
    return failed("out of memory", NAPGNN_ERROR);
  } catch (const std::exception& error) {
    return failed(error.what(), NAPGNN_ERROR);
  }
}

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) fail_usage(name, " is NULL");
  return pointer;
}

template <class T>
std::vector<T> copied(const T* values, int64_t count, const char* name) {
  return count == 0 ? std::vector<T>() : std::vector<T>(values, required(values, name) + count);
}

template <class Handle, class Make>
napgnn_status create(Handle** result, const Make& make) noexcept {
  return guarded([&] {
    *required(result, "the place for the result") = nullptr;
    *result = std::make_unique<Handle>(Handle{make()}).release();
  });
}

}  // namespace napgnn::c_api
