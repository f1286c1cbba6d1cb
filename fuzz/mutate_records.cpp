#include "fuzz/mutate_records.h"

#include <limits>
#include <random>

#include "format/reflect.h"

namespace barrier::fuzz {
namespace {

class Mutator {
public:
    Mutator(const std::vector<Record>& records, std::uint32_t seed)
        : records_(records), random_(seed) {}

    /// Walks down one random path, so that a short record is as likely to change as a long one.
    template <class T> void change(T& value) {
        if constexpr (std::is_same_v<T, bool>) {
            value = !value;
        } else if constexpr (std::is_same_v<T, float>) {
            using Limits = std::numeric_limits<float>;
            const float edges[] = {0, -1, 1e30F, Limits::infinity(), Limits::quiet_NaN()};
            value = edges[below(std::size(edges))];
        } else if constexpr (std::is_integral_v<T>) {
            value = static_cast<T>(number_near(value, sizeof(T) * 8));
        } else if constexpr (Id<T>) {
            value = below(8) == 0 ? T::None : other_id<T>();
        } else if constexpr (std::is_enum_v<T>) {
            const std::span<const EnumName> names = enum_names(value);
            const std::uint64_t named = names[below(names.size())].value;
            value = static_cast<T>(Flags<T> && below(2) == 0 ? raw(value) ^ named : named);
        } else if constexpr (Aggregate<T>) {
            std::size_t chosen = below(Members<T>::count);
            Members<T>::each([&](std::string_view, auto member) {
                if (chosen-- == 0) {
                    change(value.*member);
                }
            });
        } else if constexpr (is_variant<T>) {
            std::visit([this](auto& member) { this->change(member); }, value);
        } else {
            change_list(value);
        }
    }

private:
    std::size_t below(std::size_t end) { return end == 0 ? 0 : random_() % end; }

    std::uint64_t number_near(std::uint64_t value, std::size_t bits) {
        const std::uint64_t power = std::uint64_t{1} << below(bits);
        const std::uint64_t choices[] = {0,         1,         below(8),  value + 1,
                                         value - 1, value * 2, value / 2, value + 4,
                                         power,     power - 1, ~below(3), ~(power - 1)};
        return choices[below(std::size(choices))];
    }

    template <Id I> I other_id() {
        I id = I::None;
        for (int tries = 0; tries < 200 && id == I::None; ++tries) {
            const Record& record = records_[below(records_.size())];
            if constexpr (std::is_same_v<I, ObjectId>) {
                id = defined_id(record);
            } else if (const auto* object = std::get_if<typename ObjectOf<I>::Type>(&record)) {
                id = object->id;
            }
        }
        return id;
    }

    template <class List> void change_list(List& list) {
        const auto any_place = [&] { return list.begin() + below(list.size()); };
        const std::size_t action = below(16);
        if (list.empty()) {
            list.resize(1);
            change(list[0]);
        } else if (action == 0) {
            list.erase(any_place());
        } else if (action == 1) {
            auto copy = *any_place();
            list.insert(any_place(), std::move(copy));
        } else if (action == 2) {
            std::iter_swap(any_place(), any_place());
        } else {
            change(*any_place());
        }
    }

    const std::vector<Record>& records_;
    std::mt19937_64 random_;
};

} // namespace

void mutate_records(std::vector<Record>& records, std::uint32_t seed) {
    Mutator mutator(records, seed);
    // Commands are few records, and most of what there is to get wrong.
    for (std::size_t step = 0; seed % 2 == 1 && step < records.size(); ++step) {
        if (auto* list = std::get_if<CommandList>(&records[(seed / 2 + step) % records.size()])) {
            mutator.change(list->commands);
            return;
        }
    }
    mutator.change(records);
}

} // namespace barrier::fuzz
