#include "datasets/io/table_output.hpp"

#include "core/csv.hpp"
#include "datasets/io/input.hpp"
#include "datasets/io/parquet.hpp"

namespace napgnn {

TableOutput::TableOutput(const Destination& destination, bool exact)
    : place_(destination.path),
      parquet_(ends_with_any_case(place_, ".parquet")),
      exact_(exact || parquet_),
      file_(destination) {
  if (parquet_) parquet_codec(place_);  // Fails before the work.
}

std::string TableOutput::field(std::string_view text, bool quote) const {
  return exact_ ? csv_field(text, quote) : csv_text(text, quote);
}

TableOutput& TableOutput::operator<<(std::string_view text) {
  if (parquet_) {
    whole_.append(text);
  } else {
    file_ << text;
  }
  return *this;
}

void TableOutput::commit() {
  if (parquet_) file_ << parquet_codec(place_).encode(whole_, text_columns_, place_);
  file_.commit();
}

}  // namespace napgnn
