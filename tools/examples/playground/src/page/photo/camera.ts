import { find, showMessage } from '../dom.js';
import { reasonOf } from '../format.js';
import { jobsDone } from '../jobs.js';
import { showOwn } from './photo.js';
import { Picture } from './picture.js';

const REASONS: Readonly<Record<string, string | undefined>> = {
  NotAllowedError: 'this page is not allowed to use it. The browser’s site settings can change that',
  NotFoundError: 'there is none',
  NotReadableError: 'another program may be using it',
};

const button = find('#camera');
const video = find<HTMLVideoElement>('#photo video');
/** Stands for one use of the camera, from the click on. */
let session: AbortController | undefined;

function showLive(isLive: boolean): void {
  document.body.classList.toggle('live', isLive);
  button.textContent = isLive ? 'Keep this frame' : 'Use the camera';
}

function takeFrame(): void {
  showOwn(new Picture(video, { width: video.videoWidth, height: video.videoHeight }), 'From the camera');
}

/** The last frame that was taken stays as the photo. */
export function stopCamera(): void {
  session?.abort();
  session = undefined;
  video.srcObject = null;
  showLive(false);
}

async function film(signal: AbortSignal): Promise<void> {
  if (!isSecureContext) throw new Error('browsers offer it only to pages from https or localhost');
  const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: 'environment' } });
  const [track] = stream.getVideoTracks();
  if (signal.aborted) return track.stop();
  signal.addEventListener('abort', () => track.stop());
  track.addEventListener('ended', () => {
    stopCamera();
    showMessage('The camera has stopped.');
  });
  video.srcObject = stream;
  await video.play();
  showLive(true);
  while (!signal.aborted) {
    takeFrame();
    // Frames that come meanwhile are skipped, so that the results never fall behind.
    await jobsDone();
    await new Promise((resolve) => video.requestVideoFrameCallback(resolve));
  }
}

export function offerCamera(): void {
  button.addEventListener('click', async () => {
    if (session) {
      // The frame in sight. Behind a slow model, the last one taken may be seconds old.
      if (video.readyState >= video.HAVE_CURRENT_DATA) takeFrame();
      return stopCamera();
    }
    session = new AbortController();
    const { signal } = session;
    showMessage();
    try {
      await film(signal);
    } catch (error) {
      if (signal.aborted) return;
      stopCamera();
      showMessage(`Cannot use the camera: ${REASONS[(error as Error).name] ?? reasonOf(error)}.`);
    }
  });
}
