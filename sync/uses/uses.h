// What each command touches.
#pragma once

#include <memory>

#include "format/objects.h"

namespace barrier::sync {

enum class Grade : std::uint8_t {
    Exact,   ///< a copy or a clear touches just this
    Bounded, ///< a shader touches something in its bound range
    Possible ///< one candidate among several, as in a dynamically indexed array
};

/// Why a use says less than its range and its grade do.
enum class Caveat : std::uint8_t {
    None,
    /// Data that the trace doesn't hold chooses what is touched, which may be one element.
    Sparse,
    /// This run's data touches only what another use names. Other data may touch all of this.
    OtherData,
    /// The device may read this and write it back unchanged, beside what it was asked to write.
    Rewrite,
    /// It is no access for `check`, but the optimizer keeps its order: the Khronos layer assumes
    /// it, or it stands for one whose stage is the device's choice.
    Precaution
};

/// Whether such a use leaves contents and layouts alone.
inline bool only_orders(Caveat caveat) {
    return caveat == Caveat::Rewrite || caveat == Caveat::Precaution;
}

/// What makes the access. Accesses to an attachment keep their order within a pass.
enum class Role : std::uint8_t { Command, Load, Attachment, Resolve, Store };

/// Texels from `from` up to `to`. The default is all of a subresource, whatever its size.
struct Box {
    static constexpr std::int32_t edge = 0x7fffffff;
    Offset3 from{};
    Offset3 to{edge, edge, edge};

    [[nodiscard]] bool overlaps(const Box& other) const {
        return from.x < other.to.x && other.from.x < to.x && from.y < other.to.y &&
               other.from.y < to.y && from.z < other.to.z && other.from.z < to.z;
    }
    [[nodiscard]] bool contains(const Box& other) const {
        return from.x <= other.from.x && other.to.x <= to.x && from.y <= other.from.y &&
               other.to.y <= to.y && from.z <= other.from.z && other.to.z <= to.z;
    }
    bool operator==(const Box&) const = default;
};

/// One access of a command, to a buffer range or to an image range.
struct Use {
    BufferId buffer{};
    ImageId image{};
    ByteRange bytes{};
    ImageRange range{};
    Box box{};
    Stage stage{};   ///< one stage
    Access access{}; ///< one read flag, one write flag, or one of each
    Layout layout{};
    Grade grade = Grade::Exact;
    Role role = Role::Command;
    Caveat caveat{};
    bool reads = false;
    bool writes = false;
    bool overwrites = false; ///< nothing of the range's old contents is left
    bool discards = false;   ///< a write that leaves the contents undefined
    bool atomic = false;     ///< every access is atomic
    /// A load, with multiview, of an image that the render pass may read as an input.
    bool feeds_input = false;
};

/// The same access as one that the device may make, and that changes no contents.
inline Use as_rewrite(Use use, Caveat caveat = Caveat::Rewrite) {
    use.grade = Grade::Possible;
    use.caveat = caveat;
    use.overwrites = use.discards = false;
    return use;
}

/// The use of a region of an image, without a stage or an access.
Use image_region(const Image& image, const ImageLayers& layers, Offset3 offset, Extent3 extent);

/// Past this many buffers, an address that may lead to any of them makes its command opaque.
inline constexpr std::size_t most_candidates = 256;

class UseFinder {
public:
    /// The objects must outlive the finder.
    explicit UseFinder(const Objects& objects);
    /// For judging a trace under its contract. It also follows indices and indirect arguments, and
    /// gives the uses with the caveats OtherData, Rewrite and Precaution, which change no contents.
    UseFinder(const Objects& objects, Contract contract);
    ~UseFinder();

    /// Whether the program's barriers are Direct3D 12's, whose rules on writes are stricter.
    void follow_d3d12(bool is_d3d12);

    /// Valid until the next call. Give the commands of a submission in order: a draw's uses depend
    /// on the pass that it is in. Barriers and labels have none.
    std::span<const Use> uses(const Command& command);

    /// Whether the last command may touch more than its uses say: it is unsupported, or a shader
    /// of it goes through device addresses whose candidates are unknown or too many to list.
    [[nodiscard]] bool last_was_opaque() const;

    /// Takes the trace's records in order. From host writes it learns the device addresses that a
    /// shader may load: give all of those, or none.
    void take(const Record& record);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace barrier::sync
