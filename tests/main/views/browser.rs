//! Drives a headless Chromium through its DevTools protocol, over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

/// One tab. Any error in the page's script, and any request beyond the page, fails the test.
pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    sent: u64,
    _profile: TempDir,
}

/// A laptop's window, and a phone's.
pub const SIZES: [(u32, u32); 2] = [(1280, 720), (390, 844)];

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu \
    --disable-quic --no-first-run --disable-background-networking --disable-component-update \
    --disable-sync";

impl Browser {
    pub fn open(page: &Path) -> Browser {
        let profile = TempDir::new().unwrap();
        let is_root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
        // Chromium reads commands from descriptor 3 and answers on 4.
        let mut process = Command::new("sh")
            .args(["-c", r#"exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1"#, "sh"])
            .args(FLAGS.split_whitespace().chain(is_root.then_some("--no-sandbox")))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Browser { process, replies, session: None, sent: 0, _profile: profile };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attach = json!({ "targetId": tab["targetId"], "flatten": true });
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Runtime", "Page", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        let still = json!([{ "name": "prefers-reduced-motion", "value": "reduce" }]);
        browser.call("Emulation.setEmulatedMedia", json!({ "features": still }));
        browser.resize(SIZES[0]);
        browser.visit(&format!("file://{}", page.display()));
        browser
    }

    /// Loads an address afresh, as a link from elsewhere does.
    pub fn visit(&mut self, url: &str) {
        self.call("Page.navigate", json!({ "url": "about:blank" }));
        self.call("Page.navigate", json!({ "url": url }));
        self.wait_for("location.protocol == 'file:' && document.readyState == 'complete'");
    }

    pub fn reload(&mut self) {
        self.evaluate("window.isOld = true");
        self.call("Page.reload", json!({}));
        self.wait_for("!window.isOld && document.readyState == 'complete'");
    }

    pub fn resize(&mut self, (width, height): (u32, u32)) {
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", size);
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))");
    }

    /// Waits until an expression is true. A page that is being replaced may fail to answer.
    #[track_caller]
    pub fn wait_for(&mut self, condition: &str) {
        let request = json!({ "expression": format!("Boolean({condition})") });
        let started = Instant::now();
        while self.try_call("Runtime.evaluate", request.clone())["result"]["result"]["value"]
            != true
        {
            assert!(
                started.elapsed() < PATIENCE,
                "{condition}\n{}",
                self.text("#caption, #diagnostics, #console")
            );
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// Steps to the end of the current view, or 400 times. At each step, the first element that
    /// matches each selector must be on the screen and uncovered. Returns the number of steps.
    #[track_caller]
    pub fn step_in_sight(&mut self, selectors: &[&str]) -> usize {
        let found = self.evaluate(&format!("({})({selectors:?})", include_str!("sight.js")));
        let (steps, hidden): (usize, Vec<String>) = serde_json::from_value(found).unwrap();
        assert!(hidden.is_empty(), "{hidden:#?}");
        steps
    }

    pub fn press(&mut self, key: &str) {
        for kind in ["keyDown", "keyUp"] {
            self.call("Input.dispatchKeyEvent", json!({ "type": kind, "key": key }));
        }
    }

    /// Types into the element that has the focus.
    pub fn type_text(&mut self, text: &str) {
        self.call("Input.insertText", json!({ "text": text }));
    }

    /// Clicks the middle of the first element that matches.
    pub fn click(&mut self, selector: &str) {
        let middle = self.evaluate(&format!(
            "{{ const it = document.querySelector({selector:?}); it.scrollIntoView({{block: 'nearest'}});
                const box = it.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }}"
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let (x, y) = (&middle[0], &middle[1]);
            let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// The text of each element that matches.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let script =
            format!("Array.from(document.querySelectorAll({selector:?}), it => it.textContent)");
        serde_json::from_value(self.evaluate(&script)).unwrap()
    }

    pub fn text(&mut self, selector: &str) -> String {
        self.texts(selector).join("\n")
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        let request =
            json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        let mut reply = self.call("Runtime.evaluate", request);
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.try_call(method, params);
        assert!(reply["error"].is_null(), "{reply}");
        reply["result"].take()
    }

    fn try_call(&mut self, method: &str, params: Value) -> Value {
        self.sent += 1;
        let mut command = json!({ "id": self.sent, "method": method, "params": params });
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        write!(self.process.stdin.as_ref().unwrap(), "{command}\0").expect("chromium is on PATH");
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert!(bytes.pop().is_some(), "chromium is not on PATH, or has stopped");
            let message: Value = serde_json::from_slice(&bytes).unwrap();
            assert!(message["method"] != "Runtime.exceptionThrown", "{message}");
            let url = message["params"]["request"]["url"].as_str();
            assert!(
                url.is_none_or(|url| url.ends_with(".html")
                    || url.starts_with("data:")
                    || url.starts_with("blob:")),
                "{message}"
            );
            if message["id"] == self.sent {
                return message;
            }
        }
    }
}

impl Drop for Browser {
    /// Chromium exits when its pipe closes.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}
