// Frame.exe TRACE [whole] paints a texture twice and copies it. Unless whole, a barrier is missing.
using System.IO;
using BarrierTool;

static class Frame
{
    static int Main(string[] words)
    {
        using (var recorder = new Recorder(words[0]))
        {
            var usage = TextureUsage.Storage | TextureUsage.CopySrc | TextureUsage.CopyDst;
            var canvas = recorder.CreateTexture("canvas", Format.R8G8B8A8Unorm, 8, 8, usage);
            var screen = recorder.CreateTexture("screen", Format.R8G8B8A8Unorm, 8, 8, usage, presentable: true);
            var paint = new PipelineDescription { Name = "paint" };
            paint.Shaders[ShaderStage.Compute] = File.ReadAllBytes("paint.spv");

            using (var commands = recorder.Begin("frame"))
            using (var set = recorder.CreateSet(new[] { Binding.Storage(0, canvas) }))
            {
                try
                {
                    commands.Dispatch(1);
                    return 1;
                }
                catch (RecorderException error) when (error.Message.Contains("Frame.cs:"))
                {
                    // It has no pipeline yet.
                }
                commands.Barrier(new Texture.Barrier(canvas, Texture.StateFlags.UnorderedAccess));
                commands.SetPipeline(recorder.CreatePipeline(paint));
                commands.SetResourceSet(set);
                commands.Dispatch(1);
                if (words.Length > 1)
                {
                    commands.ResourceBarrierUnorderedAccessView(canvas);
                }
                commands.Dispatch(1); // races
                commands.Barrier(new[]
                {
                    new Texture.Barrier(canvas, Texture.StateFlags.CopySrc),
                    new Texture.Barrier(screen, Texture.StateFlags.CopyDst),
                });
                commands.CopyTextureDataTo(canvas, screen);
                commands.Barrier(new Texture.Barrier(screen, Texture.StateFlags.PresentSrc));
                recorder.Present(screen, recorder.Submit(commands));
            }
        }
        return 0;
    }
}
