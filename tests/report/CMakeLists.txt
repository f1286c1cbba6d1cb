add_tool_test(Report.PagesWorkInChromium page_test.py)
