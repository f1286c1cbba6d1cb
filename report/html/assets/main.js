const pageData = JSON.parse(document.getElementById("data").textContent);
document.title = `${pageData.name} · barrier-tool`;
document.body.append(el("main.stack", (pageData.page === "suite" ? suitePage : tracePage)(pageData)));
