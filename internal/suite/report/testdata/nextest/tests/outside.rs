use sample::clip;

#[test]
fn several() {
    assert_eq!(clip("pass", 1), "p");
}

#[test]
fn truth() {
    assert!(clip("Tom", 1).starts_with('T'));
}
