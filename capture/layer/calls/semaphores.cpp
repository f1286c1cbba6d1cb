// Semaphores, and their ways out of the device and into it through file descriptors.
#include <utility>

#include "capture/layer/state/capture.h"

namespace barrier::layer {
namespace {

constexpr auto sync_file = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT;
constexpr int already_signalled = -1;

SemaphoreState new_semaphore(Capture& capture, bool timeline = false, std::uint64_t value = 0) {
    return {.id = capture.builder.define(Semaphore{.timeline = timeline, .initial_value = value}),
            .timeline = timeline,
            .seen = value};
}

/// Puts the permanent semaphore back, if the handle stood for an imported one.
bool end_import(SemaphoreState& semaphore) {
    const std::shared_ptr<SemaphoreState> permanent = std::exchange(semaphore.permanent, {});
    if (permanent) {
        semaphore = *permanent;
    }
    return permanent != nullptr;
}

/// A signal from outside may follow any that went out, so a race with that work is not certain.
void assume_outsiders_have_waited(Capture& capture) {
    for (const auto& [descriptor, semaphore] : capture.queues.exported) {
        record_seen_signal(capture, semaphore);
    }
    for (const auto& [handle, semaphore] : capture.queues.semaphores) {
        if (semaphore.is_shared) {
            record_seen_signal(capture, semaphore);
        }
    }
}

} // namespace

SemaphoreId take_wait(Capture& capture, VkSemaphore handle, std::uint64_t value) {
    SemaphoreState& semaphore = capture.queues.semaphores.get(handle);
    const SemaphoreId id = semaphore.id;
    const bool has_signal = semaphore.timeline
                                ? value <= semaphore.seen || semaphore.signals.lower_bound(value) !=
                                                                 semaphore.signals.end()
                                : std::exchange(semaphore.is_signalled, false);
    const bool is_from_outside = semaphore.is_shared && !has_signal;
    if (is_from_outside) {
        capture.unsupported("a wait for a semaphore that is signalled outside the trace");
        assume_outsiders_have_waited(capture);
    }
    if (end_import(semaphore)) {
        capture.queues.spent.push_back(id);
    }
    return is_from_outside ? SemaphoreId::None : id;
}

SemaphoreState& take_signal(Capture& capture, VkSemaphore handle) {
    SemaphoreState& semaphore = capture.queues.semaphores.get(handle);
    if (!semaphore.timeline && std::exchange(semaphore.is_signalled, true) && semaphore.is_shared) {
        // Something outside has waited for the last signal.
        capture.queues.spent.push_back(std::exchange(semaphore.id, new_semaphore(capture).id));
    }
    return semaphore;
}

void retire_spent_semaphores(Capture& capture) {
    for (const SemaphoreId id : std::exchange(capture.queues.spent, {})) {
        capture.retire(id);
    }
}

void create_semaphore(Capture& capture, const VkSemaphoreCreateInfo* info, VkSemaphore* handle) {
    const auto* type = find_in_chain<VkSemaphoreTypeCreateInfo>(
        info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    const bool timeline = type != nullptr && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
    capture.queues.semaphores.add(
        *handle, new_semaphore(capture, timeline, timeline ? type->initialValue : 0));
}

void destroy_semaphore(Capture& capture, VkSemaphore handle) {
    if (SemaphoreState* semaphore = capture.queues.semaphores.find(handle)) {
        do {
            capture.retire(semaphore->id);
        } while (end_import(*semaphore));
        capture.queues.semaphores.erase(handle);
    }
}

void get_semaphore_fd(Capture& capture, const VkSemaphoreGetFdInfoKHR* info, int* descriptor) {
    SemaphoreState& semaphore = capture.queues.semaphores.get(info->semaphore);
    if (info->handleType != sync_file) {
        semaphore.is_shared = true;
        return;
    }
    // The file takes the signal with it.
    SemaphoreState& exported = capture.queues.exported[*descriptor];
    if (*descriptor == already_signalled) {
        // All such signals have this one name, so the host's knowledge must stand in for the last.
        record_seen_signal(capture, exported);
    }
    capture.retire(exported.id);
    exported = semaphore;
    exported.permanent = nullptr;
    if (!end_import(semaphore)) {
        semaphore = new_semaphore(capture);
    }
}

void import_semaphore_fd(Capture& capture, const VkImportSemaphoreFdInfoKHR* info) {
    SemaphoreState& semaphore = capture.queues.semaphores.get(info->semaphore);
    if (const SemaphoreId earlier = semaphore.id; end_import(semaphore)) {
        capture.retire(earlier);
    }
    SemaphoreState imported{};
    if (info->handleType == sync_file && capture.queues.exported.contains(info->fd)) {
        imported = std::move(capture.queues.exported.extract(info->fd).mapped());
    } else if (info->handleType != sync_file || info->fd != already_signalled) {
        imported = new_semaphore(capture, semaphore.timeline);
        imported.is_shared = true;
    }
    // In the remaining case it has no id, as there is nothing to wait for.
    if ((info->flags & VK_SEMAPHORE_IMPORT_TEMPORARY_BIT) != 0) {
        imported.permanent = std::make_shared<SemaphoreState>(semaphore);
    } else {
        capture.retire(semaphore.id);
    }
    semaphore = std::move(imported);
}

} // namespace barrier::layer
