//! The pictures that Markdown links to, brought in with it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::confined::Confined;
use crate::formats::document::{Block, Conversion, Document};
use crate::formats::picture::{self, Picture, PictureLink};
use crate::text;

/// Finds pictures inside the folder that is being imported, and nowhere else.
pub struct Finder {
    folder: Confined,
    /// The paths of the folder's other files, by their names. Note-taking programs link by name.
    by_name: HashMap<String, PathBuf>,
    found: HashMap<PathBuf, Option<Picture>>,
}

impl Finder {
    /// `others` are paths inside `folder`.
    pub fn new<'a>(folder: &Path, others: impl IntoIterator<Item = &'a Path>) -> Self {
        let named = |path: &Path| Some((path.file_name()?.to_str()?.to_owned(), path.to_owned()));
        Self {
            folder: Confined::to(folder),
            by_name: others.into_iter().filter_map(named).collect(),
            found: HashMap::new(),
        }
    }

    /// Whether a file of the folder has been brought in as a picture.
    pub fn has_taken(&self, path: &Path) -> bool {
        let found = self
            .folder
            .find(path)
            .and_then(|(path, _)| self.found.get(&path));
        found.is_some_and(Option::is_some)
    }

    /// Gives each picture that `document` links to a block of its own. A link that finds nothing
    /// stays as it is. `file` is the document's path inside the folder.
    pub fn bring_in(&mut self, document: &mut Document, file: &Path) {
        for mut block in std::mem::take(&mut document.blocks) {
            let (mut kept, mut at, mut pictures) = (String::new(), 0, Vec::new());
            for link in links_outside_notes(&block) {
                let Some(picture) = self.picture(file, &link.target) else {
                    document.conversions.count(Conversion::PicturesLeftOut);
                    continue;
                };
                kept.push_str(&block.markdown[at..link.span.start]);
                at = link.span.end;
                pictures.push(Block::picture(
                    Some(picture),
                    &link.description,
                    &mut document.conversions,
                ));
            }
            let leads = !pictures.is_empty() && kept.trim().is_empty();
            if !pictures.is_empty() {
                let rest = kept + &block.markdown[at..];
                block.markdown = rest.trim().trim_start_matches("\\\n").to_owned();
            }
            if leads {
                pictures[0].opens = std::mem::take(&mut block.opens);
                document.blocks.append(&mut pictures);
            }
            document
                .blocks
                .extend(Some(block).filter(|block| !block.markdown.is_empty()));
            document.blocks.append(&mut pictures);
        }
    }

    fn picture(&mut self, file: &Path, target: &str) -> Option<Picture> {
        if let Some((_, data)) = target
            .strip_prefix("data:")
            .and_then(|t| t.split_once(";base64,"))
        {
            return Picture::within_limit(&STANDARD.decode(data).ok()?);
        }
        let places = [file.with_file_name("").join(target), PathBuf::from(target)];
        let mut places = places.into_iter().chain(self.by_name.get(target).cloned());
        let (place, (path, size)) =
            places.find_map(|place| Some((place.clone(), self.folder.find(&place)?)))?;
        let picture = self.found.entry(path).or_insert_with(|| {
            let bytes = (size <= Picture::MEBIBYTES << 20).then(|| self.folder.read(&place))?;
            Picture::new(&bytes.ok()??)
        });
        picture.clone()
    }
}

fn links_outside_notes(block: &Block) -> Vec<PictureLink> {
    if block.picture.is_some() || !block.markdown.contains("![") {
        return Vec::new();
    }
    picture::links(&text::with_notes_blanked(&block.markdown))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::tests::{outline, png};
    use crate::testing::read_file;

    #[test]
    fn only_pictures_inside_the_folder_are_brought_in() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("book");
        std::fs::create_dir_all(folder.join("art")).unwrap();
        let outside = root.path().join("private.png");
        std::fs::write(&outside, png(9, 9)).unwrap();
        std::fs::write(folder.join("art/my map.png"), png(2, 1)).unwrap();
        #[cfg(unix)]
        std::os::unix::fs::symlink(&outside, folder.join("link.png")).unwrap();

        let refused = format!(
            "![](../private.png) ![](link.png) ![](<{}>)",
            outside.display().to_string().replace('\\', "/")
        );
        let inline = format!("![](data:image/png;base64,{})", STANDARD.encode(png(2, 1)));
        let source = format!(
            "![Map](art/my%20map.png)\nThe yard.\n\nSee![[my map.png|300]].\n\n{inline}\n\n{refused}"
        );
        let mut document = read_file(source.as_bytes(), "md").unwrap();
        let mut finder = Finder::new(&folder, [Path::new("art/my map.png")]);
        finder.bring_in(&mut document, Path::new("one.md"));

        let map = Picture::new(&png(2, 1)).unwrap();
        let [described, bare] = ["Map", ""].map(|description| map.markdown(description));
        assert_eq!(
            outline(&document),
            format!("{described}|The yard.|See.|{bare}|{bare}|{refused}")
        );
        assert_eq!(document.conversions.0[&Conversion::PicturesLeftOut], 3);
        assert!(finder.has_taken(Path::new("art/my map.png")));
    }
}
