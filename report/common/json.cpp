#include "report/common/json.h"

#include <nlohmann/json.hpp>

namespace barrier::report {

// NOLINTNEXTLINE(bugprone-exception-escape): it sees a throw in a constructor that never runs it.
struct Json::Value {
    nlohmann::ordered_json json = nullptr;
};

Json::Json() : value_(std::make_unique<Value>()) {}
Json::Json(bool value) : Json() { value_->json = value; }
Json::Json(double value) : Json() { value_->json = value; }
Json::Json(std::string_view value) : Json() { value_->json = value; }
Json::Json(const Json& other) : Json() { value_->json = other.value_->json; }
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json& Json::operator=(Json other) noexcept {
    value_.swap(other.value_);
    return *this;
}

Json Json::from_signed(std::int64_t value) {
    Json number;
    number.value_->json = value;
    return number;
}

Json Json::from_unsigned(std::uint64_t value) {
    Json number;
    number.value_->json = value;
    return number;
}

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
    Json object;
    object.value_->json = nlohmann::ordered_json::object();
    for (const auto& [key, value] : members) {
        object.set(key, value);
    }
    return object;
}

Json Json::array() {
    Json array;
    array.value_->json = nlohmann::ordered_json::array();
    return array;
}

Json& Json::set(std::string_view key, Json value) {
    value_->json[std::string(key)] = std::move(value.value_->json);
    return *this;
}

Json& Json::push(Json value) {
    value_->json.push_back(std::move(value.value_->json));
    return *this;
}

Json& Json::append(const Json& elements) {
    const nlohmann::ordered_json& more = elements.value_->json;
    value_->json.insert(value_->json.end(), more.begin(), more.end());
    return *this;
}

Json Json::parse(std::string_view text) {
    Json parsed;
    parsed.value_->json = nlohmann::ordered_json::parse(text);
    return parsed;
}

std::string Json::text() const {
    return value_->json.dump(2, ' ', true, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

std::string Json::compact() const {
    return value_->json.dump(-1, ' ', true, nlohmann::ordered_json::error_handler_t::replace);
}

} // namespace barrier::report
