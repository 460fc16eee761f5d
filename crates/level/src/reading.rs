//! What every reader works with.

use std::collections::BTreeMap;
use std::fmt;
use std::io::Cursor;
use std::sync::Arc;

use crate::files::{FileName, Files};
use crate::limits::{Budget, Limit, MAX_IMAGE_SIDE};
use crate::{Image, Progress};

/// The part of a load that belongs to the reader. Validation has the rest.
const READER_SHARE: f32 = 0.8;
/// More would bury the first, which is usually the cause of the rest.
const MAX_WARNINGS: usize = 50;

pub(crate) struct Reading<'a, 'f> {
    pub files: &'a mut Files<'f>,
    pub budget: Budget,
    pub warnings: Vec<String>,
    progress: Progress,
    /// By address. A file that many materials use counts once against the limit on pixels.
    images: BTreeMap<usize, (Arc<[u8]>, FileName)>,
}

impl<'a, 'f> Reading<'a, 'f> {
    pub fn new(files: &'a mut Files<'f>, progress: Progress) -> Self {
        Self { files, budget: Budget::default(), warnings: Vec::new(), progress, images: BTreeMap::new() }
    }

    /// Notes something that the author should know, once.
    pub fn warn(&mut self, file: &FileName, message: impl fmt::Display) {
        let warning = format!("{file}: {message}");
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// `fraction` runs from 0 to 1 over the reader's own work.
    pub fn report(&self, fraction: f32, doing: &str) {
        self.progress.report(fraction * READER_SHARE * Progress::LOADED, doing);
    }

    /// The image's own file, or the one that embeds it. `None` for a pattern.
    pub fn origin(&self, image: &Image) -> Option<String> {
        let Image::Encoded(bytes) = image else { return None };
        let (_, embedder) = self.images.get(&bytes.as_ptr().addr())?;
        Some(self.files.name_of(bytes).unwrap_or(embedder).to_string())
    }

    /// Takes an image file if its header is sound and it fits the limits. Validation decodes the rest.
    pub fn image(&mut self, bytes: Arc<[u8]>, named_in: &FileName) -> Result<Image, String> {
        let reader = image::ImageReader::new(Cursor::new(&*bytes)).with_guessed_format();
        let (width, height) = reader
            .map_err(image::ImageError::from)
            .and_then(image::ImageReader::into_dimensions)
            .map_err(|error| format!("not a readable PNG, JPEG or WebP image: {error}"))?;
        if width.max(height) > MAX_IMAGE_SIDE {
            return Err(format!(
                "the image is {width}x{height} pixels, and the limit is {MAX_IMAGE_SIDE} a side"
            ));
        }
        if self.images.insert(bytes.as_ptr().addr(), (bytes.clone(), named_in.clone())).is_none() {
            self.budget.spend(Limit::Pixels, width as usize * height as usize)?;
        }
        Ok(Image::Encoded(bytes))
    }
}
