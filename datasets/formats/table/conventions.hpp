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

/// As -> and <-- are, and -- too.
bool is_arrow(std::string_view text);

/// Whether it heads a row that sums up the others, as "Total" does.
bool names_summary(std::string_view text);

/// If `names` is a header of Neo4j's or Gremlin's, such as ":START_ID(Member),since:int", makes them plain
/// names, and returns the id space of each. Otherwise it returns nothing.
std::vector<std::string> simplify_database_header(std::vector<std::string>& names);

/// Whether lines that start with #tag are rows: most lines do, or some line has such an id second.
bool has_hashtag_ids(std::string_view text, char delimiter);

/// SNAP says "Undirected graph" in a comment, and KONECT "sym".
bool says_undirected(const std::vector<std::string>& comments);

/// Whether a comment is KONECT's, with this word for the kind of graph.
bool konect_says(const std::vector<std::string>& comments, std::string_view word);

}  // namespace napgnn
