// What a subcommand sees of the command line. CLI11 stays behind this header: it is slow to
// compile.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace barrier {

inline constexpr int exit_ok = 0;
inline constexpr int exit_finding = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_unavailable = 3;

/// Declares a subcommand's arguments. Each call returns a reference that holds the parsed value by
/// the time the subcommand's Action runs. `names` is like "-o,--output"; `value` is like "DIR".
class Options {
public:
    explicit Options(CLI::App& app) : app_(app) {}

    /// The example is a command line without the program's name.
    void describe(const std::string& summary, const std::string& example);
    /// For a subcommand that only the tool itself starts: --help leaves it out.
    void hide();

    const std::string& argument(const std::string& value, const std::string& help);
    /// One or more.
    const std::vector<std::string>& list(const std::string& value, const std::string& help);
    /// The words after "--", of which there may be none.
    const std::vector<std::string>& after_dashes();
    /// A program and its arguments; after "--" they may start with a dash.
    const std::vector<std::string>& arguments(const std::string& value, const std::string& help);

    const bool& flag(const std::string& names, const std::string& help);
    const bool& json() { return flag("--json", "Print the result as one JSON object"); }

    const std::string& required(const std::string& names, const std::string& value,
                                const std::string& help);
    const std::optional<std::string>& text(const std::string& names, const std::string& value,
                                           const std::string& help);
    /// It may be given any number of times.
    const std::vector<std::string>& texts(const std::string& names, const std::string& value,
                                          const std::string& help);
    const std::vector<std::string>& wrappers() {
        return texts("--wrapper", "PATTERN", "A function or file that only passes commands on");
    }
    /// The first choice is the default.
    const std::string& choice(const std::string& names, const std::vector<std::string>& choices,
                              const std::string& help);
    const std::optional<std::string>& optional_choice(const std::string& names,
                                                      const std::vector<std::string>& choices,
                                                      const std::string& help);
    const std::optional<std::uint64_t>& number(const std::string& names, const std::string& value,
                                               const std::string& help, std::uint64_t least = 0);
    /// Finite and not negative.
    const std::optional<double>& real(const std::string& names, const std::string& value,
                                      const std::string& help);

    /// Where the words after "--" go; null if the subcommand takes none.
    [[nodiscard]] std::vector<std::string>* rest() const { return rest_; }

private:
    template <class T> T& new_value();

    CLI::App& app_;
    std::vector<std::shared_ptr<void>> values_;
    std::vector<std::string>* rest_ = nullptr;
};

/// Reads "2/4" or "8-10": two numbers from 1, of which the second is no smaller.
std::optional<std::pair<std::uint64_t, std::uint64_t>> rising_pair(const std::string& text,
                                                                   char separator);

/// Reads the value of --frames: "8-10", or one frame. Throws BadInput.
std::optional<std::pair<std::uint64_t, std::uint64_t>>
frame_range(const std::optional<std::string>& text);

/// Does a subcommand's work and returns the exit status. It may throw BadInput or Unavailable.
using Action = std::function<int()>;

struct Subcommand {
    const char* name;
    Action (*declare)(Options& options);
};

/// Parses the command line and runs the subcommand that it names. Bad usage throws BadInput.
int run_command_line(std::span<const Subcommand> known, int argc, char** argv);

} // namespace barrier
