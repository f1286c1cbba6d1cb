// barrier-tool's Recorder for C#, with barriers as Evergine writes them. Add this file to a project,
// and put the shared library where the runtime finds it. docs/c-api.md is the manual.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace BarrierTool
{
    /// <summary>A call could not be recorded. The trace so far is whole.</summary>
    public sealed class RecorderException : Exception
    {
        public RecorderException(string message) : base(message) { }
    }

    public enum QueueKind : uint { Graphics, Compute, Transfer }

    public enum ShaderStage : uint
    {
        Vertex = 1, Hull = 2, Domain = 4, Geometry = 8, Pixel = 16, Compute = 32, Amplification = 64, Mesh = 128,
    }

    /// <summary>Any other of Vulkan's values may be cast to it.</summary>
    public enum Format : uint
    {
        Undefined = 0, R8Unorm = 9, R8G8B8A8Unorm = 37, R8G8B8A8Srgb = 43, B8G8R8A8Unorm = 44,
        B8G8R8A8Srgb = 50, R16G16B16A16Float = 97, R32Uint = 98, R32Float = 100, R32G32Float = 103,
        R32G32B32Float = 106, R32G32B32A32Float = 109, D16Unorm = 124, D32Float = 126, D24UnormS8Uint = 129,
    }

    [Flags]
    public enum BufferUsage : uint
    {
        CopySrc = 1, CopyDst = 2, Uniform = 16, Storage = 32, Index = 64, Vertex = 128, Indirect = 256,
    }

    [Flags]
    public enum TextureUsage : uint
    {
        CopySrc = 1, CopyDst = 2, Sampled = 4, Storage = 8, RenderTarget = 16, DepthStencil = 32,
    }

    public sealed class Buffer
    {
        [Flags]
        public enum StateFlags : uint
        {
            None = 0, CopySrc = 1, CopyDst = 2, VertexBuffer = 4, IndexBuffer = 8, UniformBuffer = 16,
            ShaderResource = 32, UnorderedAccess = 64,
        }

        public struct Barrier
        {
            internal Native.State State;

            public Barrier(Buffer buffer, StateFlags state)
            {
                State = new Native.State { Size = Native.SizeOf<Native.State>(), Buffer = buffer.Id, Next = (uint)state };
            }
        }

        internal uint Id;
    }

    public sealed class Texture
    {
        [Flags]
        public enum StateFlags : uint
        {
            None = 0, CopySrc = 1, CopyDst = 2, PixelShaderResource = 4, NonPixelShaderResource = 8,
            RenderTarget = 16, UnorderedAccess = 32, DepthRead = 64, DepthWrite = 128, ResolveSrc = 256,
            ResolveDst = 512, PresentSrc = 1024,
        }

        public struct Barrier
        {
            internal Native.State State;

            /// <summary>By default it covers the whole texture. A count of zero covers nothing.</summary>
            public Barrier(Texture texture, StateFlags state, uint firstMip = 0, uint numMips = uint.MaxValue,
                           uint firstLayer = 0, uint numLayers = uint.MaxValue)
            {
                State = new Native.State
                {
                    Size = Native.SizeOf<Native.State>(), Texture = texture.Id, Next = (uint)state, HasRange = 1,
                    FirstMip = firstMip, Mips = numMips, FirstLayer = firstLayer, Layers = numLayers,
                };
            }
        }

        /// <summary>The same texture, of which bindings, passes and copies see only these subresources.</summary>
        public Texture Slice(uint firstMip, uint mips = 1, uint firstLayer = 0, uint layers = 0)
        {
            return new Texture { Part = new Native.ImageSlice { Image = Id, FirstMip = firstMip, Mips = mips, FirstLayer = firstLayer, Layers = layers } };
        }

        internal Native.ImageSlice Part;

        internal uint Id { get { return Part.Image; } }
    }

    public sealed class Sampler { internal uint Id; }

    public sealed class Pipeline { internal uint Id; }

    public sealed class Queue { internal uint Id; }

    [StructLayout(LayoutKind.Sequential)]
    public struct Fence { internal uint Queue; internal ulong Value; }

    /// <summary>One resource of a set, at a binding of SPIR-V or, after InRegister, in a register of HLSL.</summary>
    public struct Binding
    {
        internal Native.Binding Value;

        public static Binding Uniform(uint binding, Buffer buffer) { return Of(0, binding, buffer, null, null); }
        public static Binding Structured(uint binding, Buffer buffer) { return Of(1, binding, buffer, null, null); }
        public static Binding Storage(uint binding, Buffer buffer) { return Of(2, binding, buffer, null, null); }
        public static Binding Storage(uint binding, Texture texture) { return Of(2, binding, null, texture, null); }
        public static Binding Sampled(uint binding, Texture texture, Sampler sampler = null) { return Of(3, binding, null, texture, sampler); }
        public static Binding SamplerOnly(uint binding, Sampler sampler) { return Of(4, binding, null, null, sampler); }

        public Binding InRegister(uint space = 0)
        {
            Binding placed = this;
            placed.Value.InRegister = 1;
            placed.Value.Space = space;
            return placed;
        }

        private static Binding Of(uint kind, uint binding, Buffer buffer, Texture texture, Sampler sampler)
        {
            var value = new Native.Binding { Size = Native.SizeOf<Native.Binding>(), Kind = kind, Index = binding };
            value.Buffer.Buffer = buffer != null ? buffer.Id : 0;
            value.Image = texture != null ? texture.Part : default(Native.ImageSlice);
            value.Sampler = sampler != null ? sampler.Id : 0;
            return new Binding { Value = value };
        }
    }

    public struct VertexAttribute
    {
        public uint Location, Binding, Offset, Stride;
        public Format Format;
        public bool PerInstance;
        /// <summary>For DXBC and DXIL, in place of the location.</summary>
        public string Semantic;
    }

    public sealed class PipelineDescription
    {
        public string Name;
        /// <summary>SPIR-V with the entry point main, DXBC or DXIL.</summary>
        public Dictionary<ShaderStage, byte[]> Shaders = new Dictionary<ShaderStage, byte[]>();
        public List<VertexAttribute> Attributes = new List<VertexAttribute>();
        public bool DepthTest, DepthWrite;
        /// <summary>Vulkan's values.</summary>
        public uint Topology = 3, Cull, FrontFace, DepthCompare = 1, Samples = 1;
        /// <summary>For SPIR-V that is bound by register: what its compiler added to b, t, u and s.</summary>
        public uint[] RegisterShifts;
    }

    public sealed class ResourceSet : IDisposable
    {
        internal IntPtr Handle;

        public void Dispose() { Native.barrier_free_set(Handle); Handle = IntPtr.Zero; }
    }

    /// <summary>Any thread may call it. Each call stores the source line that it was made at.</summary>
    public sealed class Recorder : IDisposable
    {
        private IntPtr Handle;

        public Recorder(string path)
        {
            Native.Run(null, null, 0, call =>
            {
                const uint evergine = 2;
                var desc = new Native.RecorderDesc { Size = Native.SizeOf<Native.RecorderDesc>(), Dialect = evergine, Path = call.Text(path) };
                return Native.barrier_open(ref desc, out Handle);
            });
        }

        /// <summary>Ends the trace.</summary>
        public void Dispose()
        {
            IntPtr closed = Handle;
            Handle = IntPtr.Zero;
            Native.Run(null, null, 0, call => closed != IntPtr.Zero ? Native.barrier_close(closed) : 0);
        }

        public Buffer CreateBuffer(string name, ulong size, BufferUsage usage, bool hostVisible = false,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            var made = new Buffer();
            Native.Run(file, member, line, call =>
            {
                var desc = new Native.BufferDesc { Size = Native.SizeOf<Native.BufferDesc>(), Usage = (uint)usage, Name = call.Text(name), Bytes = size, HostVisible = hostVisible ? 1u : 0 };
                return Native.barrier_create_buffer(Handle, ref desc, out made.Id, call.Site);
            });
            return made;
        }

        public Texture CreateTexture(string name, Format format, uint width, uint height, TextureUsage usage,
            uint mips = 1, uint layers = 1, uint samples = 1, bool presentable = false,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            var made = new Texture();
            Native.Run(file, member, line, call =>
            {
                var desc = new Native.ImageDesc
                {
                    Size = Native.SizeOf<Native.ImageDesc>(), Usage = (uint)usage, Name = call.Text(name), Format = (uint)format,
                    Width = width, Height = height, Mips = mips, Layers = layers, Samples = samples, Presentable = presentable ? 1u : 0,
                };
                return Native.barrier_create_image(Handle, ref desc, out made.Part.Image, call.Site);
            });
            return made;
        }

        public Sampler CreateSampler(bool linear, bool clamps,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            var made = new Sampler();
            var desc = new Native.SamplerDesc { Size = Native.SizeOf<Native.SamplerDesc>() };
            desc.MagFilter = desc.MinFilter = desc.MipmapMode = linear ? 1u : 0;
            desc.AddressU = desc.AddressV = desc.AddressW = clamps ? 2u : 0;
            Native.Run(file, member, line, call => Native.barrier_create_sampler(Handle, ref desc, out made.Id, call.Site));
            return made;
        }

        public Pipeline CreatePipeline(PipelineDescription given,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            var made = new Pipeline();
            uint[] shifts = given.RegisterShifts ?? new uint[4];
            Native.Run(file, member, line, call =>
            {
                var shaders = given.Shaders.Select(each => new Native.Shader
                {
                    Size = Native.SizeOf<Native.Shader>(), Stage = (uint)each.Key, Code = call.Pin(each.Value), CodeSize = Native.BytesOf(each.Value),
                }).ToArray();
                var attributes = given.Attributes.Select(each => new Native.Attribute
                {
                    Size = Native.SizeOf<Native.Attribute>(), Location = each.Location, Binding = each.Binding, Format = (uint)each.Format,
                    Offset = each.Offset, Stride = each.Stride, PerInstance = each.PerInstance ? 1u : 0, Semantic = call.Text(each.Semantic),
                }).ToArray();
                var desc = new Native.PipelineDesc
                {
                    Size = Native.SizeOf<Native.PipelineDesc>(), Name = call.Text(given.Name),
                    Shaders = call.Pin(shaders), ShaderCount = (uint)shaders.Length,
                    Attributes = call.Pin(attributes), AttributeCount = (uint)attributes.Length,
                    HasTopology = 1, Topology = given.Topology, Cull = given.Cull, FrontFace = given.FrontFace, Samples = given.Samples,
                    DepthTest = given.DepthTest ? 1u : 0, DepthWrite = given.DepthWrite ? 1u : 0, DepthCompare = given.DepthCompare,
                    HasShifts = given.RegisterShifts != null ? 1u : 0, ShiftB = shifts[0], ShiftT = shifts[1], ShiftU = shifts[2], ShiftS = shifts[3],
                };
                return Native.barrier_create_pipeline(Handle, ref desc, out made.Id, call.Site);
            });
            return made;
        }

        public ResourceSet CreateSet(Binding[] bindings,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            var made = new ResourceSet();
            var values = bindings.Select(each => each.Value).ToArray();
            Native.Run(file, member, line, call => Native.barrier_create_set(Handle, call.Pin(values), (uint)values.Length, out made.Handle, call.Site));
            return made;
        }

        public void Destroy(Buffer buffer,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_destroy_buffer(Handle, buffer.Id, call.Site));
        }

        public void Destroy(Texture texture,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_destroy_image(Handle, texture.Id, call.Site));
        }

        public Queue GetQueue(QueueKind kind, uint index = 0,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            var made = new Queue();
            Native.Run(file, member, line, call => Native.barrier_get_queue(Handle, (uint)kind, index, out made.Id, call.Site));
            return made;
        }

        public CommandBuffer Begin(string name = null, Queue queue = null,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            var made = new CommandBuffer();
            Native.Run(file, member, line, call => Native.barrier_begin(Handle, call.Text(name), queue != null ? queue.Id : 0, out made.Handle, call.Site));
            return made;
        }

        public Fence Submit(CommandBuffer commands, Fence[] waits = null,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            var done = default(Fence);
            waits = waits ?? new Fence[0];
            Native.Run(file, member, line, call => Native.barrier_submit(Handle, ref commands.Handle, 1, call.Pin(waits), (uint)waits.Length, out done, call.Site));
            return done;
        }

        public void Write<T>(Buffer buffer, T[] values, ulong offset = 0,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0) where T : struct
        {
            Native.Run(file, member, line, call => Native.barrier_write(Handle, buffer.Id, offset, call.Pin(values), Native.BytesOf(values), call.Site));
        }

        public void Wait(Fence fence,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_wait(Handle, fence, call.Site));
        }

        public void WaitIdle(
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_wait_idle(Handle, call.Site));
        }

        public void Present(Texture texture, Fence after,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_present(Handle, texture.Id, after, call.Site));
        }

        public void MarkOutput(Buffer buffer,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_mark_buffer_output(Handle, Native.Rest(buffer), IntPtr.Zero, call.Site));
        }

        public void MarkOutput(Texture texture,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_mark_image_output(Handle, texture.Part, IntPtr.Zero, call.Site));
        }
    }

    public sealed class CommandBuffer : IDisposable
    {
        internal IntPtr Handle;

        public void Dispose() { Native.barrier_free_commands(Handle); Handle = IntPtr.Zero; }

        public void Barrier(Buffer.Barrier buffer,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Barrier(new[] { buffer }, new Texture.Barrier[0], file, member, line);
        }

        public void Barrier(Texture.Barrier texture,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Barrier(new Buffer.Barrier[0], new[] { texture }, file, member, line);
        }

        public void Barrier(Buffer.Barrier[] buffers,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Barrier(buffers, new Texture.Barrier[0], file, member, line);
        }

        public void Barrier(Texture.Barrier[] textures,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Barrier(new Buffer.Barrier[0], textures, file, member, line);
        }

        public void Barrier(Buffer.Barrier[] buffers, Texture.Barrier[] textures,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            var states = buffers.Select(each => each.State).Concat(textures.Select(each => each.State)).ToArray();
            Native.Run(file, member, line, call => Native.barrier_cmd_evergine_barrier(Handle, call.Pin(states), (uint)states.Length, call.Site));
        }

        public void ResourceBarrierUnorderedAccessView(Buffer buffer,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_evergine_unordered_access(Handle, buffer.Id, 0, call.Site));
        }

        public void ResourceBarrierUnorderedAccessView(Texture texture,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_evergine_unordered_access(Handle, 0, texture.Id, call.Site));
        }

        public void SetPipeline(Pipeline pipeline,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_use(Handle, pipeline.Id, call.Site));
        }

        public void SetResourceSet(ResourceSet set, uint index = 0,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_bind(Handle, index, set.Handle, call.Site));
        }

        public void PushConstants<T>(T[] values, uint offset = 0,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0) where T : struct
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_push_constants(Handle, offset, call.Pin(values), Native.BytesOf(values), call.Site));
        }

        public void SetVertexBuffer(uint slot, Buffer buffer, ulong offset = 0,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_bind_vertices(Handle, slot, Native.Rest(buffer, offset), call.Site));
        }

        public void SetIndexBuffer(Buffer buffer, uint indexBytes = 2, ulong offset = 0,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_bind_indices(Handle, Native.Rest(buffer, offset), indexBytes, call.Site));
        }

        /// <summary>With a colour of four channels, it clears the targets to that and the depth to 1.</summary>
        public void BeginRenderPass(Texture[] colors, Texture depth = null, float[] clear = null, string name = null,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Func<Texture, float[], Native.Target> target = (texture, value) => new Native.Target
            {
                Size = Native.SizeOf<Native.Target>(), Image = texture.Part, Load = clear != null ? 1u : 0,
                R = value[0], G = value[1], B = value[2], A = value[3],
            };
            Native.Run(file, member, line, call =>
            {
                var pass = new Native.PassDesc
                {
                    Size = Native.SizeOf<Native.PassDesc>(), Name = call.Text(name), ColorCount = (uint)colors.Length,
                    Colors = call.Pin(colors.Select(color => target(color, clear ?? new float[4])).ToArray()),
                    Depth = depth != null ? call.Pin(new[] { target(depth, new float[] { 1, 0, 0, 0 }) }) : IntPtr.Zero,
                };
                return Native.barrier_cmd_begin_pass(Handle, ref pass, call.Site);
            });
        }

        public void EndRenderPass(
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_end_pass(Handle, call.Site));
        }

        public void SetViewport(float x, float y, float width, float height,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_set_viewports(Handle, new[] { x, y, width, height, 0, 1 }, 1, call.Site));
        }

        public void SetScissor(int x, int y, int width, int height,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_set_scissors(Handle, new[] { x, y, width, height }, 1, call.Site));
        }

        public void Draw(uint vertices, uint instances = 1, uint firstVertex = 0, uint firstInstance = 0,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_draw(Handle, vertices, instances, firstVertex, firstInstance, call.Site));
        }

        public void DrawIndexed(uint indices, uint instances = 1, uint firstIndex = 0, int vertexOffset = 0, uint firstInstance = 0,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_draw_indexed(Handle, indices, instances, firstIndex, vertexOffset, firstInstance, call.Site));
        }

        public void DrawIndirect(Buffer arguments, bool indexed, ulong offset = 0, uint count = 1, uint stride = 0,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            var indirect = new Native.Indirect { Size = Native.SizeOf<Native.Indirect>(), Kind = indexed ? 1u : 0, Buffer = arguments.Id, Offset = offset, Count = count, Stride = stride };
            Native.Run(file, member, line, call => Native.barrier_cmd_indirect(Handle, ref indirect, call.Site));
        }

        public void Dispatch(uint x, uint y = 1, uint z = 1,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_dispatch(Handle, x, y, z, call.Site));
        }

        public void DispatchIndirect(Buffer arguments, ulong offset = 0,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            var indirect = new Native.Indirect { Size = Native.SizeOf<Native.Indirect>(), Kind = 3, Buffer = arguments.Id, Offset = offset };
            Native.Run(file, member, line, call => Native.barrier_cmd_indirect(Handle, ref indirect, call.Site));
        }

        public void UpdateBufferData<T>(Buffer buffer, T[] values, ulong offset = 0,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0) where T : struct
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_upload_buffer(Handle, Native.Rest(buffer, offset), call.Pin(values), Native.BytesOf(values), call.Site));
        }

        public void UpdateTextureData<T>(Texture texture, T[] texels,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0) where T : struct
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_upload_image(Handle, texture.Part, call.Pin(texels), Native.BytesOf(texels), call.Site));
        }

        public void CopyBufferDataTo(Buffer from, Buffer to, ulong size = 0, ulong fromOffset = 0, ulong toOffset = 0,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_copy_buffer(Handle, Native.Rest(from, fromOffset, size), Native.Rest(to, toOffset), call.Site));
        }

        public void CopyTextureDataTo(Texture from, Texture to,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_copy_image(Handle, from.Part, to.Part, call.Site));
        }

        public void Resolve(Texture from, Texture to,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_resolve(Handle, from.Part, to.Part, call.Site));
        }

        public void GenerateMipmaps(Texture texture,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_generate_mips(Handle, texture.Id, call.Site));
        }

        public void BeginDebugMarker(string name,
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_begin_label(Handle, call.Text(name), call.Site));
        }

        public void EndDebugMarker(
            [CallerFilePath] string file = "", [CallerMemberName] string member = "", [CallerLineNumber] int line = 0)
        {
            Native.Run(file, member, line, call => Native.barrier_cmd_end_label(Handle, call.Site));
        }
    }

    /// <summary>barrier.h.</summary>
    internal static class Native
    {
        public struct Site { public IntPtr File, Function; public uint Line; }
        public struct BufferSlice { public uint Buffer; public ulong Offset, Size; }
        public struct ImageSlice { public uint Image, Aspects, FirstMip, Mips, FirstLayer, Layers, Format; }
        public struct RecorderDesc { public uint Size, Dialect; public IntPtr Path; }
        public struct BufferDesc { public uint Size, Usage; public IntPtr Name; public ulong Bytes; public uint HostVisible, Heap; }
        public struct ImageDesc { public uint Size, Usage; public IntPtr Name; public uint Format, Dimensions, Width, Height, Depth, Mips, Layers, Samples, Flags, Presentable; }
        public struct SamplerDesc { public uint Size, MagFilter, MinFilter, MipmapMode, AddressU, AddressV, AddressW; }
        public struct Shader { public uint Size, Stage; public IntPtr Code; public UIntPtr CodeSize; }
        public struct Attribute { public uint Size, Location, Binding, Format, Offset, Stride, PerInstance; public IntPtr Semantic; }
        public struct StencilOps { public uint Fail, Pass, DepthFail, Compare; }
        public struct PipelineDesc
        {
            public uint Size; public IntPtr Name;
            public IntPtr Shaders; public uint ShaderCount; public IntPtr Attributes; public uint AttributeCount;
            public IntPtr Blends; public uint BlendCount; public IntPtr RootConstants; public uint RootConstantCount;
            public uint HasTopology, Topology, PatchPoints, PolygonMode, Cull, FrontFace, Samples;
            public uint DepthTest, DepthWrite, DepthCompare, DepthBias, DepthBoundsTest, StencilTest;
            public StencilOps StencilFront, StencilBack;
            public uint TableSize, HasShifts, ShiftB, ShiftT, ShiftU, ShiftS;
        }
        public struct Binding
        {
            public uint Size, Kind, Index, Element, InRegister, Space, Stages, Sampler;
            public BufferSlice Buffer; public ImageSlice Image; public uint TexelFormat;
        }
        public struct Target { public uint Size; public ImageSlice Image; public uint Load, Store; public float R, G, B, A; }
        public struct PassDesc { public uint Size; public IntPtr Name, Colors; public uint ColorCount; public IntPtr Depth; }
        public struct Indirect { public uint Size, Kind, Buffer, CountBuffer; public ulong Offset, CountOffset; public uint Count, Stride; }
        public struct State { public uint Size, Buffer, Texture, Next, HasRange, FirstMip, Mips, FirstLayer, Layers; }

        /// <summary>Pins what one call points to.</summary>
        public sealed class Call : IDisposable
        {
            public readonly Site Site;
            private readonly List<GCHandle> pinned = new List<GCHandle>();

            public Call(string file, string member, int line)
            {
                Site = new Site { File = Text(file), Function = Text(member), Line = (uint)line };
            }

            public IntPtr Pin(Array values)
            {
                pinned.Add(GCHandle.Alloc(values, GCHandleType.Pinned));
                return pinned[pinned.Count - 1].AddrOfPinnedObject();
            }

            public IntPtr Text(string text) { return text != null ? Pin(Encoding.UTF8.GetBytes(text + '\0')) : IntPtr.Zero; }

            public void Dispose() { pinned.ForEach(handle => handle.Free()); }
        }

        public static void Run(string file, string member, int line, Func<Call, int> body)
        {
            using (var call = new Call(file, member, line))
            {
                if (body(call) != 0)
                {
                    var bytes = new List<byte>();
                    for (IntPtr text = barrier_last_error(); Marshal.ReadByte(text, bytes.Count) != 0;)
                    {
                        bytes.Add(Marshal.ReadByte(text, bytes.Count));
                    }
                    throw new RecorderException(Encoding.UTF8.GetString(bytes.ToArray()));
                }
            }
        }

        public static uint SizeOf<T>() { return (uint)Marshal.SizeOf(typeof(T)); }

        public static UIntPtr BytesOf<T>(T[] values) { return (UIntPtr)((ulong)SizeOf<T>() * (ulong)values.Length); }

        public static BufferSlice Rest(Buffer buffer, ulong offset = 0, ulong size = 0)
        {
            return new BufferSlice { Buffer = buffer.Id, Offset = offset, Size = size };
        }

        [DllImport("barrier")] public static extern IntPtr barrier_last_error();
        [DllImport("barrier")] public static extern int barrier_open(ref RecorderDesc desc, out IntPtr recorder);
        [DllImport("barrier")] public static extern int barrier_close(IntPtr recorder);
        [DllImport("barrier")] public static extern void barrier_free_set(IntPtr set);
        [DllImport("barrier")] public static extern void barrier_free_commands(IntPtr commands);
        [DllImport("barrier")] public static extern int barrier_create_buffer(IntPtr handle, ref BufferDesc desc, out uint id, Site site);
        [DllImport("barrier")] public static extern int barrier_create_image(IntPtr handle, ref ImageDesc desc, out uint id, Site site);
        [DllImport("barrier")] public static extern int barrier_create_sampler(IntPtr handle, ref SamplerDesc desc, out uint id, Site site);
        [DllImport("barrier")] public static extern int barrier_create_pipeline(IntPtr handle, ref PipelineDesc desc, out uint id, Site site);
        [DllImport("barrier")] public static extern int barrier_create_set(IntPtr handle, IntPtr bindings, uint count, out IntPtr set, Site site);
        [DllImport("barrier")] public static extern int barrier_destroy_buffer(IntPtr handle, uint id, Site site);
        [DllImport("barrier")] public static extern int barrier_destroy_image(IntPtr handle, uint id, Site site);
        [DllImport("barrier")] public static extern int barrier_get_queue(IntPtr handle, uint kind, uint index, out uint id, Site site);
        [DllImport("barrier")] public static extern int barrier_begin(IntPtr handle, IntPtr name, uint queue, out IntPtr commands, Site site);
        [DllImport("barrier")] public static extern int barrier_submit(IntPtr handle, ref IntPtr commands, uint count, IntPtr waits, uint waitCount, out Fence done, Site site);
        [DllImport("barrier")] public static extern int barrier_write(IntPtr handle, uint buffer, ulong offset, IntPtr bytes, UIntPtr size, Site site);
        [DllImport("barrier")] public static extern int barrier_wait(IntPtr handle, Fence fence, Site site);
        [DllImport("barrier")] public static extern int barrier_wait_idle(IntPtr handle, Site site);
        [DllImport("barrier")] public static extern int barrier_present(IntPtr handle, uint image, Fence after, Site site);
        [DllImport("barrier")] public static extern int barrier_mark_buffer_output(IntPtr handle, BufferSlice buffer, IntPtr name, Site site);
        [DllImport("barrier")] public static extern int barrier_mark_image_output(IntPtr handle, ImageSlice image, IntPtr name, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_evergine_barrier(IntPtr handle, IntPtr states, uint count, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_evergine_unordered_access(IntPtr handle, uint buffer, uint texture, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_use(IntPtr handle, uint pipeline, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_bind(IntPtr handle, uint index, IntPtr set, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_push_constants(IntPtr handle, uint offset, IntPtr bytes, UIntPtr size, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_bind_vertices(IntPtr handle, uint binding, BufferSlice buffer, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_bind_indices(IntPtr handle, BufferSlice buffer, uint indexBytes, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_begin_pass(IntPtr handle, ref PassDesc pass, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_end_pass(IntPtr handle, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_set_viewports(IntPtr handle, float[] viewports, uint count, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_set_scissors(IntPtr handle, int[] scissors, uint count, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_draw(IntPtr handle, uint vertices, uint instances, uint first, uint firstInstance, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_draw_indexed(IntPtr handle, uint indices, uint instances, uint first, int vertexOffset, uint firstInstance, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_indirect(IntPtr handle, ref Indirect arguments, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_dispatch(IntPtr handle, uint x, uint y, uint z, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_upload_buffer(IntPtr handle, BufferSlice to, IntPtr bytes, UIntPtr size, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_upload_image(IntPtr handle, ImageSlice to, IntPtr bytes, UIntPtr size, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_copy_buffer(IntPtr handle, BufferSlice from, BufferSlice to, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_copy_image(IntPtr handle, ImageSlice from, ImageSlice to, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_resolve(IntPtr handle, ImageSlice from, ImageSlice to, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_generate_mips(IntPtr handle, uint image, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_begin_label(IntPtr handle, IntPtr name, Site site);
        [DllImport("barrier")] public static extern int barrier_cmd_end_label(IntPtr handle, Site site);
    }
}
