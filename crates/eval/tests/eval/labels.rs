use isoshape_eval::*;

use crate::{names, save};

const IDS: [&str; 4] = ["set/T1.off", "set/T2.off", "set/T10.off", "more/T11.OFF"];

fn read(name: &str, content: impl AsRef<[u8]>, ids: &[&str]) -> Result<Labeling, Error> {
    let dir = tempfile::tempdir().unwrap();
    LabelSource::File(save(&dir, name, content)).read(ids)
}

#[test]
fn tables_read_alike_however_they_were_saved() {
    for text in [
        "file,class\nset/T1.off,a\nset/T2.off,a\nset/T10.off,b\n",
        "T1,a\rT2,a\rT10,b",
        "\u{feff}My labels;\r\n\r\nDatei;Klasse\r\nSET\\t1.off ; a\r\n;\r\n.\\set\\T2; a\r\nt10.OFF;b\r\nT11;\r\n",
        "Made by hand, last year\nSplit\tClass Name\tFile_Name\nx\ta\t/data/set/T1.off\nx\ta\tT2\ny\tb\tT10\n",
        ",label,model\n0,a,1\n1,a,002\n2,b,10\n3,-1,11\n",
        "a,T1\na,T2\nb,T10\n",
        "T1.off  a\nT2.off  a\nT10.off b\n",
        "PSB 1\r\n3 3\r\n\r\nanimal 0 0\r\n\r\na animal 2\r\n2\r\n1\r\n\r\nb animal 1\r\n10\r\n",
    ] {
        let read = read("labels.txt", text, &IDS).unwrap();
        assert_eq!(names(&read.labels), ["a", "a", "b", ""], "{text}");
        assert_eq!(read.warnings, [], "{text}");
    }
}

#[test]
fn names_that_fit_no_file_or_two_are_reported() {
    let ids = ["x/1.off", "y/1.off", "y/2.off", "y/3.off"];
    let read = read(
        "l.csv",
        "2.off,Ant\n\n1.off,Ant\n9.off,Ant\n3.off,ant\n",
        &ids,
    )
    .unwrap();
    assert_eq!(names(&read.labels), ["", "", "Ant", "Ant"]);
    use LabelWarning::*;
    assert!(matches!(
        read.warnings[..],
        [
            Ambiguous { line: 3, .. },
            NoMatch { line: 4, .. },
            Respelled { .. }
        ]
    ));
}

#[test]
fn ids_that_differ_only_in_case_keep_their_own_labels() {
    let read = read(
        "l.csv",
        "file,class\nA,x\na,y\nv1.2,y\n",
        &["a", "A", "v1.3"],
    )
    .unwrap();
    assert_eq!(names(&read.labels), ["y", "x", ""]);
}

#[test]
fn accents_match_however_they_are_stored() {
    let read = read(
        "l.csv",
        "\u{e9}1,\u{e9}\n\u{e9}2,e\u{301}\n",
        &["e\u{301}1.off", "\u{e9}2.off"],
    )
    .unwrap();
    assert_eq!(read.labels.members(), [[0, 1]]);
}

#[test]
fn unusable_label_files_name_the_cause() {
    for (name, text, cause) in [
        ("l.csv", "T1,a\nT1.off,b\n", "line 2"),
        ("l.csv", "T1,a,x\nT2,a,y\n", "more than two columns"),
        ("l.csv", "T7,a\nT8,a\n", "no item gets a label"),
        ("l.csv", "", "two columns"),
        ("l.cla", "1 2\n", "PSB 1"),
        (
            "l.cla",
            "PSB 1\n2 3\na 0 2\n1\nb 0 1\n2\n",
            "declares 2 models and lists 1",
        ),
        ("l.cla", "PSB 1\n2 3\na 0 2\n1\n2\n", "declares 3 models"),
    ] {
        let error = read(name, text, &IDS).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains(name), "{error}");
    }
}

#[test]
fn folders_give_classes_past_train_and_test() {
    let ids = [
        "chair/train/1.off",
        "chair/test/2.off",
        "toys/car/3.off",
        "toys/train/4.off",
        "5.off",
    ];
    let labels = LabelSource::Folders.read(&ids).unwrap().labels;
    assert_eq!(names(&labels), ["chair", "chair", "car", "train", ""]);

    let dir = tempfile::tempdir().unwrap();
    let discover = |ids: &[&str]| LabelSource::discover(&dir, ids);
    assert_eq!(discover(&ids).unwrap(), Some(LabelSource::Folders));
    assert_eq!(discover(&["train/1.off", "test/2.off"]).unwrap(), None);
    save(&dir, "._test.cla", "");
    let file = save(&dir, "test.CLA", "");
    assert_eq!(discover(&ids).unwrap(), Some(LabelSource::File(file)));
    save(&dir, "train.cla", "");
    assert!(discover(&ids).is_err());
}

#[test]
#[ignore = "needs ISOSHAPE_DATA"]
fn shrec11_has_the_same_classes_in_its_cla_and_its_folders() {
    let root = crate::data("shrec11");
    let list = |dir| {
        std::fs::read_dir(dir)
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().path())
    };
    let files = list(root.clone()).flat_map(list);
    let ids: Vec<String> = files
        .map(|file| file.strip_prefix(&root).unwrap().display().to_string())
        .collect();
    let cla = LabelSource::discover(&root, &ids).unwrap().unwrap();
    assert_ne!(cla, LabelSource::Folders);
    let [listed, filed] = [cla, LabelSource::Folders].map(|source| source.read(&ids).unwrap());
    assert_eq!(listed.labels.classes(), filed.labels.classes());
    assert_eq!(listed.warnings, []);
    assert_eq!(ids.len(), 600);
}
