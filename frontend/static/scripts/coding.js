// Offers ICD-10 codes while a reviewer types.

for (const input of document.querySelectorAll("input[data-search]")) {
  let timer;
  const offer = async () => {
    const words = input.value;
    const body = new URLSearchParams({ words, csrfmiddlewaretoken: input.form.csrfmiddlewaretoken.value });
    const reply = await fetch(input.dataset.search, { method: "POST", body });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (words !== input.value) return;
    // A browser offers only the options that hold what was typed, as it was typed.
    const label = (code) => (code.toLowerCase().includes(words.toLowerCase()) ? code : `${code} (${words})`);
    const found = [...page.querySelectorAll("[data-code]")].map((row) => row.textContent);
    input.list.replaceChildren(...found.filter((code) => code !== words).map((code) => new Option(label(code), code)));
  };
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => offer().catch(() => {}), 200); // Offline, a code can still be typed.
  });
}
