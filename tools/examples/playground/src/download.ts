/** One of the page's own files. */
export async function download(url: URL): Promise<Blob> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered with status ${response.status}`);
  return response.blob();
}
