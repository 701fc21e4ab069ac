//! Comparing a picture with the expected one, pixel by pixel.

use crate::model::{FailedCase, Mistake, PictureTolerance, Verdict, WrongPicture};
use crate::sandbox::WINDOW_FILE;
use crate::support::picture::{Format, OPAQUE, Picture, Pixel};
use crate::support::text::thousands;

/// JPEG's compression shifts single pixels a long way, but keeps the mean colour of each square of this side.
const JPEG_SQUARE: usize = 16;
/// In a JPEG, a single pixel's brightness may be off by this many times the tolerance.
const JPEG_NOISE_FACTOR: i32 = 8;

/// Says what is wrong with the picture called `name`, if anything is.
pub fn mismatch(
    tolerance: PictureTolerance,
    name: &str,
    wanted: &[u8],
    written: &[u8],
) -> Option<FailedCase> {
    if name == WINDOW_FILE && Picture::decode(wanted).is_ok_and(|picture| is_blank(&picture)) {
        let why = "the reference leaves its window blank, as `turtle.bye()` can, so no drawing can be compared with it";
        return Some(FailedCase::undecided(why.into()));
    }
    if wanted == written {
        return None;
    }
    let wrong_picture = WrongPicture {
        name: name.to_owned(),
        expected: wanted.to_vec(),
        actual: written.to_vec(),
        tolerance,
    };
    // The expected picture was read once already, when its case was prepared.
    let expected = match Picture::decode(wanted) {
        Ok(expected) => expected,
        Err(error) => {
            let why = format!("the expected {name} cannot be read, since {error}");
            return Some(FailedCase::undecided(why));
        }
    };
    let mistake = match Picture::decode(written) {
        Ok(actual) => mistake_in(&wrong_picture, &expected, &actual)?,
        Err(error) => {
            let hint = format!("The file {name} cannot be read as a picture: {error}.");
            Mistake::new("unreadable-picture", hint)
        }
    };
    let mut failed_case = FailedCase::new(Verdict::WrongAnswer, mistake, Vec::new());
    // An empty comparison keeps the report from showing a diff of the output, which is not what is wrong.
    failed_case.compared = Some(Default::default());
    failed_case.picture = Some(wrong_picture);
    Some(failed_case)
}

fn mistake_in(files: &WrongPicture, expected: &Picture, actual: &Picture) -> Option<Mistake> {
    let name = &files.name;
    if !actual.has_size_of(expected) {
        let hint = format!(
            "The picture {name} is {} pixels wide and {} high. It should be {} wide and {} high.",
            actual.width, actual.height, expected.width, expected.height
        );
        return Some(Mistake::new("picture-size", hint));
    }
    let is_wrong = wrong_pixels(files, expected, actual);
    let wrong_count = is_wrong.iter().filter(|&&is_wrong| is_wrong).count();
    // A small drawing may have fewer pixels than the tolerance allows to be wrong, but it must still be there.
    let lacks_the_drawing = is_blank(actual) && !is_blank(expected);
    let is_within_tolerance =
        wrong_count as f64 <= files.tolerance.pixels.0 * is_wrong.len() as f64;
    if is_within_tolerance && !lacks_the_drawing {
        return None;
    }
    let first = is_wrong.iter().position(|&is_wrong| is_wrong)?;
    let mut hint = format!(
        "The picture {name} differs in {} of its {} pixels. The first is in column {} and row {}, \
         counted from 0 at the top left.",
        thousands(wrong_count as u64),
        thousands(is_wrong.len() as u64),
        first % expected.width,
        first / expected.width,
    );
    if Format::of(&files.expected) == Some(Format::Png) {
        let given = in_words(actual.pixels[first]);
        let right = in_words(expected.pixels[first]);
        hint += &format!(" It is {given}, and should be {right}.");
    }
    Some(Mistake::new("different-picture", hint))
}

/// Whether all of a picture has one colour.
fn is_blank(picture: &Picture) -> bool {
    picture
        .pixels
        .array_windows()
        .all(|[one, next]| one == next)
}

fn in_words([red, green, blue, opacity]: Pixel) -> String {
    if opacity == OPAQUE {
        format!("RGB ({red}, {green}, {blue})")
    } else {
        format!("RGBA ({red}, {green}, {blue}, {opacity})")
    }
}

/// Says of each pixel whether it is off by more than the tolerance. The pictures are those of `files`, and have one size.
pub fn wrong_pixels(files: &WrongPicture, expected: &Picture, actual: &Picture) -> Vec<bool> {
    let most = i32::from(files.tolerance.colour);
    if Format::of(&files.expected) == Some(Format::Jpeg) {
        return wrong_despite_compression(most, expected, actual);
    }
    let pairs = expected.pixels.iter().zip(&actual.pixels);
    pairs
        .map(|(&right, &given)| exceeds(offsets(right, given), most))
        .collect()
}

/// A pixel is wrong if its square's mean colour is, or if its own brightness is further off than compression explains.
fn wrong_despite_compression(most: i32, expected: &Picture, actual: &Picture) -> Vec<bool> {
    let width = expected.width;
    // A narrow strip at the right or the bottom joins the squares beside it, since its mean alone would be noisy.
    let columns = (width / JPEG_SQUARE).max(1);
    let rows = (expected.height / JPEG_SQUARE).max(1);
    let square_of = |index: usize| {
        let row = (index / width / JPEG_SQUARE).min(rows - 1);
        let column = (index % width / JPEG_SQUARE).min(columns - 1);
        row * columns + column
    };
    let mut sums = vec![[0; 4]; columns * rows];
    let mut sizes = vec![0; columns * rows];
    let mut is_wrong = Vec::with_capacity(expected.pixels.len());
    for (index, (&right, &given)) in expected.pixels.iter().zip(&actual.pixels).enumerate() {
        let offsets = offsets(right, given);
        let square = square_of(index);
        for (sum, offset) in sums[square].iter_mut().zip(offsets) {
            *sum += offset;
        }
        sizes[square] += 1;
        is_wrong.push(brightness(offsets).abs() > most * JPEG_NOISE_FACTOR);
    }
    for (index, is_wrong) in is_wrong.iter_mut().enumerate() {
        let square = square_of(index);
        *is_wrong |= exceeds(sums[square], most * sizes[square]);
    }
    is_wrong
}

/// Returns by how much each channel of `given` lies above that of `right`.
fn offsets(right: Pixel, given: Pixel) -> [i32; 4] {
    let right = as_seen(right);
    let given = as_seen(given);
    std::array::from_fn(|channel| given[channel] - right[channel])
}

/// Weighs a pixel's colours by its opacity, since the colour of a transparent pixel cannot be seen.
fn as_seen(pixel: Pixel) -> [i32; 4] {
    let [red, green, blue, opacity] = pixel.map(i32::from);
    let weighed = |colour: i32| colour * opacity / i32::from(OPAQUE);
    [weighed(red), weighed(green), weighed(blue), opacity]
}

fn exceeds(offsets: [i32; 4], most: i32) -> bool {
    offsets.iter().any(|offset| offset.abs() > most)
}

/// The weights are those with which JPEG works out a pixel's brightness.
fn brightness([red, green, blue, _]: [i32; 4]) -> i32 {
    (299 * red + 587 * green + 114 * blue) / 1000
}

#[cfg(test)]
mod tests {
    use super::*;

    const GREY: Pixel = [100, 100, 100, OPAQUE];

    /// A grey square of 10,000 pixels, in which `changed` take the place of the first ones.
    fn png(changed: &[Pixel]) -> Vec<u8> {
        let mut pixels = changed.to_vec();
        pixels.resize(10_000, GREY);
        let picture = Picture {
            width: 100,
            height: 100,
            pixels,
        };
        picture.to_png().unwrap()
    }

    fn hint(wanted: &[u8], written: &[u8]) -> String {
        let failed_case = mismatch(PictureTolerance::default(), "a.png", wanted, written);
        failed_case.map_or("ok".into(), |failed_case| failed_case.mistake.hint)
    }

    #[test]
    fn a_picture_may_be_off_only_within_the_tolerance() {
        let red = [255, 0, 0, OPAQUE];
        assert_eq!(
            hint(&png(&[]), &png(&[[108, 92, 100, OPAQUE]; 10_000])),
            "ok"
        );
        assert_eq!(hint(&png(&[]), &png(&[red])), "ok");
        assert_eq!(hint(&png(&[[9, 200, 9, 0]; 50]), &png(&[[0; 4]; 50])), "ok");
        assert_eq!(
            hint(&png(&[]), &png(&[GREY, red, [109, 100, 100, OPAQUE]])),
            "The picture a.png differs in 2 of its 10,000 pixels. The first is in column 1 and row 0, \
             counted from 0 at the top left. It is RGB (255, 0, 0), and should be RGB (100, 100, 100)."
        );
        assert!(hint(&png(&[]), b"").ends_with("it is empty."));
    }

    #[test]
    fn a_blank_picture_never_stands_for_a_drawing() {
        let dot = png(&[[0, 0, 0, OPAQUE]]);
        assert!(hint(&dot, &png(&[])).contains("differs in 1 of"));
        let blank = png(&[]);
        let of_blank_reference = mismatch(PictureTolerance::default(), WINDOW_FILE, &blank, &blank);
        assert_eq!(of_blank_reference.unwrap().verdict, Verdict::Pending);
    }

    #[test]
    fn compression_explains_noise_but_not_a_tint_or_a_mirror_image() {
        let of_greys = |grey_at: fn(usize) -> u8| Picture {
            width: 16,
            height: 16,
            pixels: Vec::from_iter((0..256).map(grey_at).map(|grey| [grey, grey, grey, OPAQUE])),
        };
        let halves = of_greys(|index| if index < 128 { 50 } else { 200 });
        let is_wrong = |actual| wrong_despite_compression(8, &halves, &actual).contains(&true);
        assert!(!is_wrong(of_greys(
            |index| [30, 70, 180, 220][index / 128 * 2 + index % 2]
        )));
        assert!(is_wrong(of_greys(|index| if index < 128 {
            60
        } else {
            210
        })));
        assert!(is_wrong(of_greys(|index| if index < 128 {
            200
        } else {
            50
        })));
    }
}
