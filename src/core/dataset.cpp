#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "core/borrowed_numbers.hpp"
#include "core/fail.hpp"

namespace napgnn {

Column Column::of_numbers(std::string name, Role role, int64_t width, std::vector<float> numbers) {
  return {.name = std::move(name), .role = role, .width = width, .numbers = std::move(numbers)};
}

Column Column::of_doubles(std::string name, Role role, int64_t width, std::vector<double> doubles) {
  Column column = of_numbers(std::move(name), role, width, {doubles.begin(), doubles.end()});
  const auto same = [](double given, float rounded) { return given == rounded || std::isnan(given); };
  if (!std::equal(doubles.begin(), doubles.end(), column.numbers.begin(), same))
    column.doubles = std::move(doubles);
  return column;
}

Column Column::of_codes(std::string name, Role role, std::vector<std::string> categories,
                        std::vector<int32_t> codes) {
  return {.name = std::move(name),
          .role = role,
          .categorical = true,
          .categories = std::move(categories),
          .codes = std::move(codes)};
}

Column Column::of_text(std::string name, Role role, const std::vector<std::string>& values) {
  std::vector<std::string> categories = values;
  std::erase(categories, "");
  std::sort(categories.begin(), categories.end());
  categories.erase(std::unique(categories.begin(), categories.end()), categories.end());
  std::vector<int32_t> codes;
  codes.reserve(values.size());
  for (const std::string& value : values) {
    const auto found = std::lower_bound(categories.begin(), categories.end(), value);
    codes.push_back(value.empty() ? kMissingCode : static_cast<int32_t>(found - categories.begin()));
  }
  return of_codes(std::move(name), role, std::move(categories), std::move(codes));
}

Column Column::of_view(std::string name, int64_t width, std::span<const float> numbers) {
  if (width < 1 || std::ssize(numbers) % width != 0)
    fail(concat("column '", name, "'"), numbers.size(), " numbers do not make rows of ", width);
  const int64_t rows = std::ssize(numbers) / width;
  return {.name = std::move(name),
          .width = width,
          .borrowed = std::make_shared<BorrowedNumbers>(
              BorrowedNumbers{rows, std::max<int64_t>(rows, 1), {std::as_bytes(numbers).data()}})};
}

int64_t Column::rows() const {
  if (categorical) return std::ssize(codes);
  return borrowed ? borrowed->rows : std::ssize(numbers) / width;
}

void Column::read_rows(int64_t first, int64_t count, float* out) const {
  if (!borrowed) {
    std::copy_n(numbers.data() + first * width, count * width, out);
    return;
  }
  const auto row_bytes = static_cast<int64_t>(width * sizeof(float));
  for (int64_t row = first; row < first + count;) {
    const int64_t within = row % borrowed->block_rows;
    const int64_t run = std::min(first + count - row, borrowed->block_rows - within);
    std::memcpy(out + (row - first) * width,
                borrowed->blocks[row / borrowed->block_rows] + within * row_bytes, run * row_bytes);
    row += run;
  }
}

Dataset Dataset::of_edges(int64_t num_nodes, std::vector<int32_t> src, std::vector<int32_t> dst) {
  const int64_t edges = std::ssize(src);
  return {"graph", {0, num_nodes}, {0, edges}, std::move(src), std::move(dst)};
}

void own_numbers(Column& column) {
  if (!column.borrowed) return;
  column.numbers.resize(column.rows() * column.width);
  column.read_rows(0, column.rows(), column.numbers.data());
  column.borrowed.reset();
}

void own_numbers(Dataset& data) {
  for (Column& column : data.node_columns) own_numbers(column);
}

bool borrows_numbers(const Dataset& data) {
  return std::any_of(data.node_columns.begin(), data.node_columns.end(),
                     [](const Column& column) { return column.borrowed != nullptr; });
}

}  // namespace napgnn
