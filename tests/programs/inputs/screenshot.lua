mp.observe_property("eof-reached", "bool", function(_, ended)
  if ended then
    mp.commandv("screenshot-to-file", "out.png", "window")
    mp.command("quit")
  end
end)
