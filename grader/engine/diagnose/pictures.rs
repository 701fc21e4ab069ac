//! Small copies of a wrong picture, of the expected one and of their difference, for a report.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::engine::checks::pictures::wrong_pixels;
use crate::model::{ShownPictures, WrongPicture};
use crate::support::picture::{OPAQUE, Picture, Pixel};

/// These bounds on a copy's longer side are tried in turn, until the copy takes no more than `MAX_BYTES`.
const SIDES: [usize; 3] = [640, 320, 200];
const MAX_BYTES: usize = 64 << 10;
const WRONG: Pixel = [220, 0, 0, OPAQUE];

pub fn shown(files: &WrongPicture) -> Option<ShownPictures> {
    let expected = Picture::decode(&files.expected).ok()?;
    let mut shown = ShownPictures {
        name: files.name.clone(),
        expected: encoded(&expected, mean)?,
        actual: None,
        difference: None,
    };
    if let Ok(actual) = Picture::decode(&files.actual) {
        shown.actual = encoded(&actual, mean);
        if actual.has_size_of(&expected) {
            let is_wrong = wrong_pixels(files, &expected, &actual);
            shown.difference = encoded(&difference(expected, &is_wrong), wrong_or_mean);
        }
    }
    Some(shown)
}

/// Fades `picture` to a pale grey, and paints its wrong pixels red.
fn difference(mut picture: Picture, is_wrong: &[bool]) -> Picture {
    for (pixel, &is_wrong) in picture.pixels.iter_mut().zip(is_wrong) {
        let [red, green, blue, opacity] = pixel.map(usize::from);
        let darkness = (255 - (red + green + blue) / 3) * opacity / 255;
        let pale = (255 - darkness / 4) as u8;
        *pixel = if is_wrong {
            WRONG
        } else {
            [pale, pale, pale, OPAQUE]
        };
    }
    picture
}

/// Returns a small copy as a PNG in Base64. `merge` makes one pixel out of several.
fn encoded(picture: &Picture, merge: fn(&[Pixel]) -> Pixel) -> Option<String> {
    let mut png = Vec::new();
    for side in SIDES {
        png = reduced(picture, side, merge).to_png().ok()?;
        if png.len() <= MAX_BYTES {
            break;
        }
    }
    Some(STANDARD.encode(png))
}

/// Merges squares of pixels, so that neither side is longer than `side`.
fn reduced(picture: &Picture, side: usize, merge: fn(&[Pixel]) -> Pixel) -> Picture {
    let factor = picture.width.max(picture.height).div_ceil(side);
    let mut pixels = Vec::new();
    let mut square = Vec::new();
    for band in picture.pixels.chunks(picture.width * factor) {
        for left in (0..picture.width).step_by(factor) {
            let right = picture.width.min(left + factor);
            square.clear();
            for row in band.chunks(picture.width) {
                square.extend_from_slice(&row[left..right]);
            }
            pixels.push(merge(&square));
        }
    }
    Picture {
        width: picture.width.div_ceil(factor),
        height: picture.height.div_ceil(factor),
        pixels,
    }
}

fn mean(pixels: &[Pixel]) -> Pixel {
    std::array::from_fn(|channel| {
        let sum: usize = pixels.iter().map(|pixel| usize::from(pixel[channel])).sum();
        (sum / pixels.len()) as u8
    })
}

/// A single wrong pixel must still show in a small copy.
fn wrong_or_mean(pixels: &[Pixel]) -> Pixel {
    if pixels.contains(&WRONG) {
        WRONG
    } else {
        mean(pixels)
    }
}
