// Reads the long lists of numbers. Each is { scale, packed }, where `packed` is deflated text in base64.
//
// Every value in the text ends with a comma. It is a whole number of steps of 1 / scale from the last one of that
// form, or "=" and the value itself, or empty for an undefined one. With a scale of 100:
//
//     1205,-3,,=1e-9,10,     is     12.05, 12.02, undefined, 0.000000001, 12.12

async function unpackNumbers({ scale, packed }) {
  const characters = atob(packed);
  const bytes = new Uint8Array(characters.length).map((_, i) => characters.charCodeAt(i));
  const text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
  let steps = 0;
  const read = (cell) => (cell === "" ? NaN : cell[0] === "=" ? Number(cell.slice(1)) : (steps += Number(cell)) / scale);
  return text.split(",").slice(0, -1).map(read);
}

/** Replaces each packed list within the data, and each { texts, places }, by an array. */
async function unpack(data) {
  if (typeof data !== "object" || data === null) return data;
  if (typeof data.packed === "string") return unpackNumbers(data);
  const nested = Object.keys(data).filter((key) => typeof data[key] === "object");
  await Promise.all(nested.map(async (key) => (data[key] = await unpack(data[key]))));
  return data.places ? data.places.map((place) => data.texts[place]) : data;
}
