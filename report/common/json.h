#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace barrier::report {

/// A JSON value for reports; it keeps nlohmann-json's headers in one file. Keys keep their order.
///
///     Json::object({{"equal", true}, {"outputs", Json::array(outputs, output_json)}}).text()
class Json {
public:
    /// Null.
    Json();
    Json(bool value);
    /// Null unless it is finite.
    Json(double value);
    template <std::signed_integral T> Json(T value) : Json(from_signed(value)) {}
    template <std::unsigned_integral T> Json(T value) : Json(from_unsigned(value)) {}
    Json(std::string_view value);
    Json(const std::string& value) : Json(std::string_view(value)) {}
    Json(const char* value) : Json(std::string_view(value)) {}
    Json(const Json& other);
    Json(Json&& other) noexcept;
    Json& operator=(Json other) noexcept;
    ~Json();

    static Json object(std::initializer_list<std::pair<std::string_view, Json>> members = {});
    static Json array();

    template <class Range, class F> static Json array(const Range& elements, F&& to_json) {
        Json list = array();
        for (const auto& element : elements) {
            list.push(to_json(element));
        }
        return list;
    }

    template <class Range> static Json array(const Range& elements) {
        return array(elements, [](const auto& element) { return Json(element); });
    }

    Json& set(std::string_view key, Json value);
    Json& push(Json value);
    /// Pushes each element of another array.
    Json& append(const Json& elements);

    /// Reads what compact() wrote.
    static Json parse(std::string_view text);

    /// Indented ASCII that ends in a newline. Bytes that are not UTF-8 become U+FFFD.
    [[nodiscard]] std::string text() const;

    /// The same on one line, without spaces.
    [[nodiscard]] std::string compact() const;

private:
    static Json from_signed(std::int64_t value);
    static Json from_unsigned(std::uint64_t value);

    struct Value;
    std::unique_ptr<Value> value_;
};

} // namespace barrier::report
