#include "replay/suite/goldens.h"

#include <fstream>
#include <set>

#include <fmt/core.h>
#include <xxhash.h>

#include "format/file/atomic_file.h"
#include "platform/paths.h"
#include "replay/outputs/files.h"
#include "replay/outputs/folder.h"

namespace barrier::replay {
namespace {

constexpr const char* maker_file = "device.txt";

struct Maker {
    std::string device;
    std::string driver;
};

Maker maker_of(const std::filesystem::path& folder) {
    Maker maker;
    if (is_regular_file(folder / maker_file)) {
        std::ifstream file(folder / maker_file);
        for (std::string* line : {&maker.device, &maker.driver}) {
            std::getline(file, *line);
            line->erase(line->find_last_not_of("\r ") + 1);
        }
    }
    return maker;
}

void remove_goldens(const std::filesystem::path& folder) {
    if (is_directory(symlink_status(folder))) {
        output_list(folder).remove_all();
        remove(folder / maker_file);
        std::error_code holds_other_files;
        remove(folder, holds_other_files);
    }
}

} // namespace

std::string file_name_for(std::string_view text) {
    constexpr std::size_t longest = 80;
    std::string name;
    for (const char letter : text.substr(0, longest)) {
        if (std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
            (!name.empty() && (letter == '_' || letter == '.'))) {
            name += letter;
        } else if (!name.empty() && name.back() != '-') {
            name += '-';
        }
    }
    if (name == text) {
        return name;
    }
    return fmt::format("{}{}{:08x}", name, name.empty() || name.back() == '-' ? "" : "-",
                       XXH32(text.data(), text.size(), 0));
}

std::string goldens_name(const std::string& file_name, std::size_t index) {
    return file_name + (index == 0 ? "" : fmt::format(".device-{}", index + 1)) + ".goldens";
}

std::string device_label(const backends::DeviceInfo& device) {
    return device.name + " through " + device.backend;
}

Goldens::Goldens(std::filesystem::path folder, backends::DeviceInfo device)
    : device_(std::move(device)), shared_(std::move(folder)),
      own_(shared_ / file_name_for(device_.backend + ' ' + device_.name)) {}

std::filesystem::path Goldens::in_force() const {
    return exists(own_ / maker_file) ? own_ : shared_;
}

void Goldens::remove() const {
    remove_goldens(own_);
    remove_goldens(shared_);
}

std::string Goldens::signature() const {
    return device_label(device_) + '\n' + device_.driver + '\n';
}

std::string Goldens::other_maker() const {
    const auto [device, driver] = maker_of(in_force());
    if (device.empty() || device + '\n' + driver + '\n' == signature()) {
        return {};
    }
    return fmt::format("the goldens are from {} with {}; this is {} with {}", device, driver,
                       device_label(device_), device_.driver);
}

bool Goldens::update(const std::filesystem::path& outputs,
                     const std::function<bool(const std::filesystem::path&)>& fit) const {
    const std::string maker = maker_of(shared_).device;
    if (maker.empty() || maker == device_label(device_)) {
        write(outputs, shared_);
    } else if (!fit(shared_)) {
        write(outputs, own_);
        return true;
    }
    remove_goldens(own_);
    return false;
}

void Goldens::write(const std::filesystem::path& outputs,
                    const std::filesystem::path& folder) const {
    create_directories(folder);
    const WrittenFiles fresh = output_list(outputs);
    WrittenFiles listed = output_list(folder);
    std::set<std::string> names;
    for (const std::filesystem::path& output : std::filesystem::directory_iterator(outputs)) {
        const std::filesystem::path target = folder / output.filename();
        if (const std::string name = platform::to_utf8(output.filename()); fresh.lists(name)) {
            // Writing through a link would land outside the suite.
            if (is_symlink(target)) {
                std::filesystem::remove(target);
            }
            copy_file_atomically(output, target);
            names.insert(name);
        }
    }
    listed.remove_all(&fresh);
    for (const std::string& name : names) {
        listed.add(name, fresh.number_of(name));
    }
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
        const std::string name = platform::to_utf8(file.filename());
        if (has_output_extension(file) && !names.contains(name) &&
            name.find_first_of("\r\n") == std::string::npos) {
            listed.add_foreign(name);
        }
    }
    std::filesystem::remove(folder / maker_file);
    write_file_atomically(folder / maker_file, signature());
}

} // namespace barrier::replay
