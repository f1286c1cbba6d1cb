#include "backends/backend.h"

#include <utility>

#include "backends/d3d12/barriers/listing.h"
#include "backends/d3d12/d3d12_backend.h"
#include "backends/vulkan/vulkan_backend.h"
#include "format/error.h"

namespace barrier::backends {
namespace {

constexpr BackendRow backend_rows[] = {
    {"vulkan", vulkan::list_devices, vulkan::open_backend, nullptr},
    {"d3d12", d3d12::list_devices, d3d12::open_backend, d3d12::list_issued},
};

} // namespace

std::vector<std::string> backend_names() {
    std::vector<std::string> names;
    for (const BackendRow& row : backend_rows) {
        names.emplace_back(row.name);
    }
    return names;
}

std::string default_backend() { return backend_rows[0].name; }

std::string backend_choices() {
    std::string choices;
    for (const BackendRow& row : backend_rows) {
        choices.append(choices.empty() ? "" : " or ").append(row.name);
    }
    return choices;
}

const BackendRow& backend_named(const std::string& name) {
    for (const BackendRow& row : backend_rows) {
        if (name == row.name) {
            return row;
        }
    }
    throw BadInput("unknown backend \"" + name + "\": choose " + backend_choices());
}

std::vector<DeviceInfo> list_devices() {
    std::vector<DeviceInfo> devices;
    for (const BackendRow& row : backend_rows) {
        for (DeviceInfo& device : row.list_devices()) {
            devices.push_back(std::move(device));
        }
    }
    return devices;
}

DeviceInfo chosen_device(const std::string& backend, const std::string& device) {
    const Objects none;
    return backend_named(backend).open({device}, {}, none)->device();
}

} // namespace barrier::backends
