#pragma once

#include <algorithm>
#include <cstddef>

#include "napgnn/dataset.hpp"

namespace napgnn {

/// Rows of float32 that lie elsewhere, in blocks of `block_rows`, which need not be aligned.
class BorrowedNumbers {
 public:
  int64_t rows = 0;
  int64_t block_rows = 1;
  std::vector<const std::byte*> blocks;
  std::shared_ptr<const void> owner;
};

/// Gives a column that borrows its numbers a copy of them.
void own_numbers(Column& column);
void own_numbers(Dataset& data);

bool borrows_numbers(const Dataset& data);

/// Calls visit(first row, numbers) for runs of rows that cover a column of numbers, borrowed or not.
template <class Visit>
void for_each_run(const Column& column, const Visit& visit) {
  if (!column.borrowed) return visit(int64_t{0}, std::span(column.numbers));
  const int64_t step = 65536 / column.width + 1;
  std::vector<float> numbers;
  for (int64_t first = 0; first < column.rows(); first += step) {
    numbers.resize(std::min(step, column.rows() - first) * column.width);
    column.read_rows(first, std::ssize(numbers) / column.width, numbers.data());
    visit(first, std::span<const float>(numbers));
  }
}

}  // namespace napgnn
