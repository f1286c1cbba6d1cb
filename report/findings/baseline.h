// A file of accepted findings: one line for each cause, and comments after '#'.
#pragma once

#include <filesystem>
#include <map>

#include "report/findings/keys.h"

namespace barrier::report {

class Baseline {
public:
    /// Accepts nothing, and starts with a comment that explains the file.
    Baseline();
    /// Throws BadInput, naming the file and the line.
    explicit Baseline(const std::filesystem::path& file);

    [[nodiscard]] bool accepts(const FindingKey& key) const;

    /// The entries that none of `keys` needs.
    [[nodiscard]] std::vector<std::string> stale(const std::vector<FindingKey>& keys) const;

    /// Adds the missing entries, and drops the stale ones if `keys` are those of a whole trace. All
    /// other lines stay as they are.
    void update(const std::vector<FindingKey>& keys, bool is_whole = true);

    [[nodiscard]] std::vector<std::string> entries() const { return stale({}); }
    [[nodiscard]] std::string text() const;

private:
    struct Line {
        std::string text;
        FindingKey key; ///< empty on a line without an entry
    };

    void add_line(std::string text);
    [[nodiscard]] bool holds(const std::string& text, std::size_t ordinal) const;

    std::vector<Line> lines_;
    std::map<std::string, std::size_t> counts_;
    std::string line_end_ = "\n";
};

} // namespace barrier::report
