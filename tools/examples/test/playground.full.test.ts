// One test file, so that the page is built once and its two browsers start once.
import './playground/backends.js';
import './playground/operators.js';
import './playground/photos.js';
import './playground/models.js';
import './playground/figures.js';
