#include "sync/rewrite/stripped.h"

#include <algorithm>

#include "format/commands.h"

namespace barrier::sync {
namespace {

bool guards_the_device(const Dependency& dependency) {
    constexpr Stage steering = Stage::DrawIndirect | Stage::IndexInput | Stage::Host |
                               Stage::AccelerationStructureBuild |
                               Stage::AccelerationStructureCopy | Stage::RayTracingShader;
    return any((dependency.src_stages | dependency.dst_stages) & steering);
}

/// Returns whether nothing is left of it.
bool strip(Barrier& barrier) {
    std::erase_if(barrier.dependencies, [](const Dependency& dependency) {
        return !is_transition(dependency) && !guards_the_device(dependency);
    });
    for (Dependency& dependency : barrier.dependencies) {
        if (!guards_the_device(dependency)) {
            dependency.src_stages = dependency.dst_stages = {};
            dependency.src_access = dependency.dst_access = {};
        }
    }
    return barrier.dependencies.empty();
}

class StrippedSource final : public RecordSource {
public:
    explicit StrippedSource(std::unique_ptr<RecordSource> source) : source_(std::move(source)) {}

    std::optional<Record> next() override {
        std::optional<Record> record = source_->next();
        if (!record) {
            return record;
        }
        if (const auto* buffer = std::get_if<Buffer>(&*record)) {
            has_addresses_ =
                has_addresses_ || any(buffer->usage & BufferUsage::ShaderDeviceAddress);
        } else if (auto* list = std::get_if<CommandList>(&*record);
                   list != nullptr && !has_addresses_) {
            std::vector<Command> kept;
            for (Command& command : list->commands) {
                auto* barrier = std::get_if<Barrier>(&command.op);
                if (barrier == nullptr || barrier->dialect != Dialect::Derived ||
                    !strip(*barrier)) {
                    kept.push_back(std::move(command));
                }
            }
            list->commands = std::move(kept);
        }
        return record;
    }

private:
    std::unique_ptr<RecordSource> source_;
    bool has_addresses_ = false;
};

} // namespace

std::unique_ptr<RecordSource> stripped(std::unique_ptr<RecordSource> optimized) {
    return std::make_unique<StrippedSource>(std::move(optimized));
}

} // namespace barrier::sync
