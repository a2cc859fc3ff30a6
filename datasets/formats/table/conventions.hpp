#pragma once

// How particular programs, and people, spell things in tables.

#include <string>
#include <string_view>
#include <vector>

namespace napgnn {

/// The id that `text` stands for, perhaps kept in `storage`. A no-break space is a space, and unless it is
/// `quoted`, 2.0 is 2 and 1e+05 is 100000, as pandas and R write them.
std::string_view usual_id(std::string_view text, bool quoted, std::string& storage);

/// As 1.23457E+11 is: what is left of a long id that a spreadsheet took for a number.
bool is_rounded_id(std::string_view text);

/// Whether it heads a row that sums up the others, as "Total" does.
bool names_summary(std::string_view text);

/// Whether it is a time in seconds or milliseconds since 1970, between the years 1975 and 2100.
bool is_unix_time(std::string_view text);

/// If `names` is a header of Neo4j's or Gremlin's, such as ":START_ID(Member),since:int", makes them plain
/// names, and returns the id space of each. Otherwise it returns nothing.
std::vector<std::string> simplify_database_header(std::vector<std::string>& names);

/// Whether the second value of some line starts with #, so that a line may start with such an id too.
bool has_hashtag_ids(std::string_view text, char delimiter);

/// Whether a comment is KONECT's, with this word for the kind of graph.
bool konect_says(const std::vector<std::string>& comments, std::string_view word);

}  // namespace napgnn
