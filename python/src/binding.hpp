#pragma once

// napgnn._core, which is private: the package's Python modules check and shape what passes through it.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <span>

#include "napgnn/dataset.hpp"

namespace napgnn::python {

namespace nb = nanobind;

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

template <class T>
using Values = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const Values<T>& array) {
  return {array.data(), array.size()};
}

template <class T>
std::vector<T> vector_of(const Values<T>& array) {
  return {array.data(), array.data() + array.size()};
}

/// A NumPy array that takes the vector's memory.
template <class T>
nb::object to_numpy(std::vector<T> values, const std::vector<int64_t>& shape) {
  auto held = std::make_unique<std::vector<T>>(std::move(values));
  held->reserve(1);  // NumPy takes a null pointer for a request to allocate.
  T* const data = held->data();
  const nb::capsule owner(held.release(),
                          [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  const std::vector<size_t> lengths(shape.begin(), shape.end());
  return nb::cast(nb::ndarray<nb::numpy, T>(data, lengths.size(), lengths.data(), owner));
}

template <class T>
nb::object to_numpy(std::vector<T> values) {
  const int64_t size = std::ssize(values);
  return to_numpy(std::move(values), {size});
}

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

/// The arguments of Python's Dataset.
nb::dict fields_of(Dataset data);

void bind_tables(nb::module_& module);
void bind_datasets(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_models(nb::module_& module);
void bind_reasoners(nb::module_& module);
void bind_commands(nb::module_& module);

}  // namespace napgnn::python
