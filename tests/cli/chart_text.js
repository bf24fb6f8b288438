// For in_page of browser.bash: the faults of the texts in a page's charts, one to a line, and then how many
// pictures were looked at. A picture is an image, so its SVG is put into the page to be measured.
all('figure img' + (matchMedia('(max-width: 48rem)').matches ? '.narrow' : '.wide')).flatMap((image, i, images) => {
  const source = decodeURIComponent(image.getAttribute('src').replace(/^[^,]*,/, ''));
  const svg = document.body.appendChild(new DOMParser().parseFromString(source, 'image/svg+xml').documentElement);
  const frame = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll('text')].filter(text => text.textContent.trim())
    .map(text => ({words: text.textContent, box: text.getBoundingClientRect()}));
  svg.remove();
  const faults = texts.length < 3 ? ['has no text'] : [];
  texts.forEach(({words, box}, at) => {
    if (box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 1 || box.bottom > frame.bottom + 1) {
      faults.push(`clips "${words}"`);
    }
    for (const other of texts.slice(0, at)) {
      if (Math.min(box.right, other.box.right) - Math.max(box.left, other.box.left) > 0.5 &&
          Math.min(box.bottom, other.box.bottom) - Math.max(box.top, other.box.top) > 0.5) {
        faults.push(`prints "${words}" over "${other.words}"`);
      }
    }
  });
  if (image.clientWidth > 0 && image.clientWidth < 0.9 * image.naturalWidth) faults.push('is too small to read');
  if (!image.dataset.corners) faults.push('has no tips');
  const lines = faults.map(fault => `${image.parentElement.dataset.chart} ${fault}`);
  return i + 1 < images.length ? lines : [...lines, `${images.length} pictures`];
}).join('\n')
