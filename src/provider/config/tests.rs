use super::*;

const KEY: &str = "made-up-key-0123456789";

fn provider_config(config: &str, variables: &[(&str, &str)]) -> Result<ProviderConfig> {
    let home = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(home.path().join(".config/novel")).unwrap();
    std::fs::write(home.path().join(".config/novel/config.toml"), config).unwrap();
    let variables = [variables, &[("HOME", home.path().to_str().unwrap())]].concat();
    ProviderConfig::load(Environment::of(&variables))
}

/// Builds a model and never calls it.
fn model(config: &str, variables: &[(&str, &str)], spec: &str) -> Result<Model> {
    let model =
        provider_config(config, variables)?.model(&spec.parse().unwrap(), Overrides::default())?;
    Ok(model.unwrap())
}

#[test]
fn an_entry_gives_a_provider_its_window_and_price() {
    let config = "[providers.deep]\nspec = 'anthropic:big'\nwindow = 200000\nprice = '4,20'";
    let model = model(config, &[("ANTHROPIC_API_KEY", KEY)], "deep").unwrap();
    assert_eq!(
        serde_json::json!(model),
        serde_json::json!({ "provider": "deep", "window": 200_000, "max_output_tokens": null,
            "price": { "input": 4.0, "output": 20.0, "cached": 0.4 },
            "server": "https://api.anthropic.com", "key_variable": "ANTHROPIC_API_KEY" })
    );
}

#[test]
fn a_hosted_service_needs_its_key_and_a_server_of_ones_own_does_not() {
    let error = model("", &[], "openai:m")
        .unwrap()
        .require_key()
        .unwrap_err();
    assert!(error.hint().contains("OPENAI_API_KEY"));
    let own = [("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")];
    assert!(model("", &own, "openai:m").unwrap().require_key().is_ok());
    assert_eq!(model("", &[], "ollama:m").unwrap().window, 16_384);
}

#[test]
fn an_entry_with_its_own_server_is_not_sent_the_vendors_key() {
    let config = "[providers.other]\nspec = 'openai:m'\nbase_url = 'https://a.test/v1'";
    let model = model(config, &[("OPENAI_API_KEY", KEY)], "other").unwrap();
    assert_eq!(model.key_variable, None);
}

#[test]
fn mistakes_name_the_file_and_never_repeat_a_key() {
    for entry in [
        format!("spec = 'openai:m'\napi_key = '{KEY}'"),
        format!("spec = 'openai:m'\nkey_variable = '{KEY}'"),
        format!("spec = 'openai:m'\nbase_url = '{KEY}'"),
        format!("spec = \"command:tool '{KEY}\""),
        format!("spec = 'openai:m'\nheaders = '{KEY}'"),
        format!("spec = 'openai:m'\nheaders = {{ A = ['{KEY}'] }}"),
        format!("spec = 'openai:m'\nheaders = {{ 'A: {KEY}' = '' }}"),
        format!("spec = 'openai:m'\nheaders = {{ A = \"{KEY}\\nB: c\" }}"),
        format!("spec = 'openai:m'\nheader_variables = {{ A = '{KEY}' }}"),
        "spec = 'openai:m'\nheaders = { Content-Length = '1' }".to_owned(),
        "spec = 'it'".to_owned(),
        "spec = 'openai:m'\ntimeout_seconds = 1e30".to_owned(),
        "spec = 'openai:m'\nwindow = 0".to_owned(),
        "spec = 'openai:m'\nprice = '-1,2'".to_owned(),
    ] {
        let error = model(&format!("[providers.it]\n{entry}"), &[], "it")
            .err()
            .expect(&entry);
        assert!(
            error.located().contains("config.toml"),
            "{}",
            error.located()
        );
        assert!(!error.result().to_string().contains(KEY), "{entry}");
    }
}

#[test]
fn the_config_file_is_never_looked_for_in_the_open_book() {
    let environment = Environment::of(&[("XDG_CONFIG_HOME", "working"), ("HOME", ".")]);
    assert_eq!(config_path(&environment), None);
}

#[test]
fn a_header_whose_variable_is_not_set_stops_a_run_and_names_it() {
    let config = "[providers.it]\nspec = 'ollama:m'\nheader_variables = { A = 'GATEWAY' }";
    let error = model(config, &[], "it").unwrap().require_key().unwrap_err();
    assert!(error.hint().contains("GATEWAY"));
}
