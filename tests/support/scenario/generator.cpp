#include "tests/support/scenario/generator.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>
#include <map>
#include <random>
#include <utility>

#include "tests/support/model/stages.h"
#include "tests/support/scenario/scenario.h"

namespace barrier {
namespace {

constexpr std::uint64_t block_bytes = 256;

/// What one command needs of a part before it can run.
struct Need {
    Part part;
    Scope scope;
};

/// All that has touched one block of a buffer or one subresource since its last write.
struct Past {
    Scope write;
    Stage reads{};
    std::vector<Scope> visible_to;
    Layout layout{};
};

class Generator {
public:
    Generator(std::uint32_t seed, const ProgramShape& shape)
        : random_(seed), shape_(shape),
          frame_(shape.timeline && seed % 5 == 0 ? Contract::Isolated : Contract::Vulkan) {
        buffers_ = {frame_.buffer("a"), frame_.buffer("b"), frame_.buffer("c")};
        arguments_ = frame_.unwritten_buffer("arguments", {.size = block_bytes});
        if (shape.images) {
            colors_ = {add_image("mips", Layout::General, {.mips = 3}),
                       add_image("layers", Layout::ShaderReadOnly, {.mips = 2, .layers = 2})};
            depth_ =
                add_image("depth", Layout::DepthStencilAttachment, {.format = Format::D32Sfloat});
        }
        queues_ = {frame_.main_queue(), frame_.queue()};
    }

    std::vector<Record> run() {
        for (std::uint32_t step = 0; step < shape_.steps; ++step) {
            if (shape_.timeline && one_in(5)) {
                end_submission();
            }
            needs_.clear();
            const std::function<void()> command = pick_command();
            synchronize();
            command();
            if (shape_.timeline && one_in(open_event_ ? 2 : 12)) {
                set_or_wait_for_event();
            }
        }
        frame_.submit({.waits = waits_});
        std::vector<Part> all = buffers_;
        all.insert(all.end(), colors_.begin(), colors_.end());
        frame_.show(all);
        return frame_.records();
    }

private:
    std::uint32_t below(std::size_t limit) { return random_() % limit; }
    bool one_in(std::uint32_t n) { return below(n) == 0; }
    template <class T> T any_of(const std::vector<T>& choices) {
        return choices[below(choices.size())];
    }
    bool slips() { return shape_.barriers == Barriers::Faulty && one_in(10); }

    Part add_image(const std::string& name, Layout layout, const Image& image) {
        const Part part = frame_.image(name, layout, image);
        for (const Part& piece : pieces(part)) {
            past(piece).layout = layout;
        }
        return part;
    }

    static std::vector<Part> pieces(const Part& part) {
        std::vector<Part> result;
        for (std::uint64_t at = 0; at < part.bytes.size; at += block_bytes) {
            result.push_back(part.at(part.bytes.offset + at, block_bytes));
        }
        const ImageRange& range = part.range;
        for (std::uint32_t i = 0; i < range.mips * range.layers; ++i) {
            result.push_back(part.mip(range.first_mip + i % range.mips)
                                 .layer(range.first_layer + i / range.mips));
        }
        return result;
    }

    Past& past(const Part& piece) {
        return past_[{raw(piece.buffer), piece.bytes.offset, raw(piece.image),
                      piece.range.first_mip, piece.range.first_layer}];
    }

    /// Adds a need for a part that the command doesn't touch yet.
    Part need(const std::function<Part()>& pick, Scope scope, Layout layout = {}) {
        for (;;) {
            const bool general = layout != Layout::Undefined && one_in(4);
            const Part part = pick().in(general ? Layout::General : layout);
            bool is_free = true;
            for (const Part& piece : pieces(part)) {
                for (const Need& other : needs_) {
                    for (const Part& taken : pieces(other.part)) {
                        is_free = is_free && &past(piece) != &past(taken);
                    }
                }
            }
            if (is_free) {
                needs_.push_back({part, scope});
                return part;
            }
        }
    }

    Part some_bytes(Scope scope, std::uint32_t blocks = 0) {
        return need(
            [&] {
                const std::uint32_t count = blocks != 0 ? blocks : 1 + below(2);
                const Part buffer = any_of(buffers_);
                return buffer.at(below(5 - count) * block_bytes, count * block_bytes);
            },
            scope);
    }

    Part some_texels(Scope scope, Layout layout, bool many = false) {
        return need(
            [&] {
                const Part image = any_of(colors_);
                const std::uint32_t mip = below(image.range.mips);
                const bool two = many && mip + 1 < image.range.mips && one_in(2);
                return image.mip(mip, two ? 2 : 1).layer(below(image.range.layers));
            },
            scope, layout);
    }

    Act some_read(Stage stage) {
        switch (below(shape_.images ? 5 : 3)) {
        case 0: return uniform(some_bytes({stage, Access::UniformRead}));
        case 3:
            return samples(
                some_texels({stage, Access::ShaderSampledRead}, Layout::ShaderReadOnly, true));
        case 4: return reads(some_texels({stage, Access::ShaderStorageRead}, Layout::General));
        default: return reads(some_bytes({stage, Access::ShaderStorageRead}));
        }
    }

    std::function<void()> pick_dispatch() {
        std::vector<Act> acts = {some_read(Stage::ComputeShader)};
        if (shape_.images && one_in(3)) {
            acts.push_back(writes(some_texels(compute_write, Layout::General)));
        } else if (one_in(4)) {
            acts.push_back(updates(some_bytes(compute_read | compute_write)));
        } else {
            acts.push_back(writes(some_bytes(compute_write)));
        }
        if (has_arguments_ && one_in(3)) {
            needs_.push_back({arguments_, indirect_read});
            acts.push_back(arguments(arguments_));
        }
        return [this, acts] { frame_.dispatch(acts); };
    }

    std::function<void()> pick_pass() {
        const bool loads = one_in(2);
        std::vector<Target> targets = {
            {some_texels(loads ? color_read | color_write : color_write, Layout::ColorAttachment),
             loads ? LoadOp::Load : LoadOp::Clear}};
        if (one_in(2)) {
            const bool writes_depth = one_in(2);
            const Part depth = depth_.in(writes_depth ? Layout::DepthStencilAttachment
                                                      : Layout::DepthStencilReadOnly);
            needs_.push_back({depth, writes_depth ? depth_read | depth_write : depth_read});
            targets.push_back({depth, writes_depth && one_in(2) ? LoadOp::Clear : LoadOp::Load,
                               writes_depth ? StoreOp::Store : StoreOp::None});
        }
        std::vector<Act> acts = {some_read(Stage::FragmentShader)};
        if (one_in(3)) {
            acts.push_back(in_vertex_shader(some_read(Stage::VertexShader)));
        } else if (one_in(2)) {
            acts.push_back(vertices(some_bytes(attribute_read, 1)));
        }
        if (one_in(4)) {
            acts.push_back(writes(some_bytes(fragment_write)));
        }
        std::vector<std::vector<Act>> draws = {acts};
        if (one_in(3)) {
            draws.push_back({some_read(Stage::FragmentShader)});
        }
        return [this, targets, draws] {
            frame_.begin_pass(targets);
            for (const std::vector<Act>& each : draws) {
                frame_.draw(each);
            }
            frame_.end_pass();
        };
    }

    std::function<void()> pick_command() {
        const Scope clear_write{Stage::Clear, Access::TransferWrite};
        const auto copy = [this](const Part& from, const Part& to) {
            return [this, from, to] { frame_.copy(from, to); };
        };
        switch (below(shape_.images ? 13 : 7)) {
        case 0: return [this, part = some_bytes(clear_write)] { frame_.fill(part, below(1000)); };
        case 1:
            needs_.push_back({arguments_, clear_write});
            has_arguments_ = true;
            return [this] { frame_.fill(arguments_, 1); };
        case 2: {
            const Part from = some_bytes(copy_read);
            return copy(from, some_bytes(copy_write, from.bytes.size / block_bytes));
        }
        case 7: {
            const Part from = some_bytes(copy_read, 1);
            return copy(from, some_texels(copy_write, Layout::TransferDst));
        }
        case 8: {
            const Part from = some_texels(copy_read, Layout::TransferSrc);
            return copy(from, some_bytes(copy_write, 1));
        }
        case 9: {
            if (one_in(2)) {
                const Part image = some_texels(clear_write, Layout::TransferDst, true);
                return [this, image] { frame_.clear(image); };
            }
            const Part from = some_texels({Stage::Blit, Access::TransferRead}, Layout::TransferSrc);
            const Part to = some_texels({Stage::Blit, Access::TransferWrite}, Layout::TransferDst);
            return [this, from, to] { frame_.blit(from, to); };
        }
        case 10:
        case 11:
        case 12: return pick_pass();
        default: return pick_dispatch();
        }
    }

    /// The dependency that one piece needs, if any, and the piece's past after the command.
    void add_needed(const Part& piece, Scope scope, std::vector<Dependency>& needed) {
        Past& before = past(piece);
        const bool writing = model::is_write(scope.access);
        const bool changes = piece.layout != before.layout;
        const bool is_visible =
            !any(before.write.stages) ||
            std::count(before.visible_to.begin(), before.visible_to.end(), scope) != 0;
        if (changes || !is_visible || (writing && any(before.reads))) {
            const Scope from = before.write | only(writing || changes ? before.reads : Stage::None);
            const bool overwrites = scope == color_write || scope.access == Access::TransferWrite;
            const bool discards = changes && overwrites && one_in(3);
            needed.push_back(dependency(
                piece, from, scope, discards ? Layout::Undefined : before.layout, piece.layout));
        }
        if (writing) {
            const Access read_flags = Access::ShaderStorageRead | Access::ColorAttachmentRead |
                                      Access::DepthStencilAttachmentRead;
            before = {.write = {scope.stages, scope.access & ~read_flags}, .layout = piece.layout};
            return;
        }
        if (changes) {
            before = {.write = only(scope.stages), .layout = piece.layout};
        }
        before.reads |= scope.stages;
        before.visible_to.push_back(scope);
    }

    /// Says the same or more in other words.
    Scope widen(Scope scope, bool source) {
        const Stage transfers = Stage::Copy | Stage::Blit | Stage::Clear;
        const Access shader_reads = Access::ShaderStorageRead | Access::ShaderSampledRead;
        switch (any(scope.stages) ? below(10) : 9) {
        case 0: return everything;
        case 1: return {scope.stages, everything.access};
        case 2: return {Stage::AllCommands, scope.access};
        case 3:
            if (any(scope.stages & transfers)) {
                scope.stages = (scope.stages & ~transfers) | Stage::AllTransfer;
            }
            if (any(scope.access & shader_reads)) {
                scope.access = (scope.access & ~shader_reads) | Access::ShaderRead;
            }
            return scope;
        case 4: return scope | only(Stage::AllGraphics);
        case 5: return scope | only(source ? Stage::BottomOfPipe : Stage::TopOfPipe);
        default: return scope;
        }
    }

    /// Something else that is valid, and most often not enough.
    Scope weaken(Scope scope) {
        switch (below(4)) {
        case 0: return only(scope.stages);
        case 1:
            return only(
                any_of<Stage>({Stage::None, Stage::TopOfPipe, Stage::BottomOfPipe,
                               Stage::DrawIndirect, Stage::VertexInput, Stage::AllCommands}));
        case 2:
            return {any_of<Stage>({Stage::AllGraphics, Stage::AllTransfer, Stage::ComputeShader}),
                    everything.access};
        default:
            return any_of<Scope>({compute_read, compute_write, compute_uniform, vertex_read,
                                  fragment_sample, copy_write, copy_read, color_write,
                                  depth_write});
        }
    }

    Dependency respell(Dependency needed) {
        Scope from = widen({needed.src_stages, needed.src_access}, true);
        Scope to = widen({needed.dst_stages, needed.dst_access}, false);
        from = slips() ? weaken(from) : from;
        to = slips() ? weaken(to) : to;
        if (shape_.barriers == Barriers::None) {
            from = to = no_scope;
        }
        Part part{needed.buffer, needed.bytes, needed.image, needed.range};
        if (needed.old_layout == needed.new_layout && one_in(3)) {
            return dependency(from, to);
        }
        if (needed.buffer != BufferId::None && slips()) {
            part = any_of(buffers_).at(128, 512);
        }
        return dependency(part, from, to, needed.old_layout, needed.new_layout);
    }

    /// Two barriers that meet in a stage which may have nothing to do with either side.
    void add_chain(const Dependency& whole) {
        const std::vector<Stage> stages = {Stage::ComputeShader, Stage::Copy, Stage::VertexShader,
                                           Stage::FragmentShader, Stage::DrawIndirect};
        Dependency first = whole;
        Dependency second = whole;
        first.dst_stages = any_of(stages);
        second.src_stages = slips() ? any_of(stages) : first.dst_stages;
        first.dst_access = second.src_access = Access::None;
        if (one_in(2) && first.old_layout != Layout::Undefined) {
            first.new_layout = first.old_layout;
        } else {
            second.old_layout = second.new_layout;
        }
        frame_.barrier({first});
        frame_.barrier({second});
    }

    void synchronize() {
        std::vector<Dependency> needed;
        for (const Need& each : needs_) {
            for (const Part& piece : pieces(each.part)) {
                add_needed(piece, each.scope, needed);
            }
        }
        std::vector<Dependency> batch;
        for (const Dependency& exact : needed) {
            const bool changes = exact.old_layout != exact.new_layout;
            if (!changes && (shape_.barriers == Barriers::None || slips())) {
                continue;
            }
            const Dependency written = respell(exact);
            const std::uint32_t form = shape_.barriers == Barriers::None ? 9 : below(12);
            if (form < 2) {
                add_chain(written);
            } else if (form < 5) {
                frame_.barrier({written});
            } else if (form == 5 && shape_.timeline && !changes && one_in(3)) {
                const EventId event = frame_.event();
                frame_.set_event(event, written);
                frame_.wait_event(event, written);
            } else {
                batch.push_back(written);
            }
        }
        if (!batch.empty()) {
            frame_.barrier(batch);
        } else if (shape_.barriers != Barriers::None && one_in(8)) {
            frame_.barrier(everything, everything);
        }
    }

    /// Work lies between the two, and a faulty program may happen to rely on them.
    void set_or_wait_for_event() {
        if (open_event_) {
            frame_.wait_event(open_event_->first, open_event_->second);
            open_event_.reset();
            return;
        }
        const Scope from = one_in(2) ? everything : compute_write | transfer_write;
        const Scope to = one_in(2) ? everything : compute_read | fragment_read;
        open_event_.emplace(frame_.event(), dependency(from, to));
        frame_.set_event(open_event_->first, open_event_->second);
    }

    Stage semaphore_stages() {
        return shape_.barriers == Barriers::Faulty && one_in(3)
                   ? any_of<Stage>({Stage::ComputeShader, Stage::AllTransfer, Stage::FragmentShader,
                                    Stage::ColorAttachmentOutput})
                   : Stage::AllCommands;
    }

    void end_submission() {
        const std::uint32_t choice = below(6);
        if (choice == 0) {
            frame_.next_list();
            return;
        }
        Batch batch{.waits = std::exchange(waits_, {})};
        const bool by_semaphore = choice == 2 || choice == 3;
        if (by_semaphore) {
            const SemaphoreId semaphore = choice == 2 ? frame_.semaphore() : frame_.timeline();
            const std::uint64_t value = choice == 2 ? 0 : 2;
            batch.signals = {{semaphore, value, semaphore_stages()}};
            waits_ = {{semaphore, value / 2, semaphore_stages()}};
        }
        const QueuePoint point = frame_.submit(batch);
        if (choice >= 4 && !slips()) {
            frame_.host_wait(point);
        }
        if (choice == 5) {
            frame_.host_write(any_of(buffers_).at(block_bytes, block_bytes));
        }
        if (choice != 1) {
            open_event_.reset();
            frame_.switch_to(any_of(queues_));
        }
        // What a semaphore or the host has ordered needs no barrier, though it may still get one.
        if (choice != 1 && one_in(2)) {
            for (auto& entry : past_) {
                entry.second = {.layout = entry.second.layout};
            }
        }
    }

    std::mt19937 random_;
    ProgramShape shape_;
    Scenario frame_;
    std::vector<Part> buffers_;
    std::vector<Part> colors_;
    Part depth_;
    Part arguments_; ///< only ever holds ones, so that it is safe to dispatch from
    bool has_arguments_ = false;
    std::vector<QueueId> queues_;
    std::vector<SemaphoreOp> waits_;
    std::optional<std::pair<EventId, Dependency>> open_event_;
    std::vector<Need> needs_;
    std::map<std::array<std::uint64_t, 5>, Past> past_;
};

} // namespace

std::vector<Record> generate_program(std::uint32_t seed, const ProgramShape& shape) {
    return Generator(seed, shape).run();
}

std::uint32_t program_count(std::uint32_t usual) {
    const char* wanted = std::getenv("BARRIER_PROGRAMS");
    return wanted == nullptr ? usual : std::stoul(wanted);
}

} // namespace barrier
