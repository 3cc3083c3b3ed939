//! Chooses what the status says, from the reports of all of a task's sessions.

use super::view::View;
use crate::digest::{Dated, Digest};
use crate::model::Timestamp;

/// A text from the digest at this position.
struct Report<'a> {
    time: Timestamp,
    digest: usize,
    text: &'a str,
}

/// One `part` of all digests, oldest first. A fork repeats those of its origin.
fn in_order<'a>(digests: &[&'a Digest], part: fn(&Digest) -> &[Dated]) -> Vec<Report<'a>> {
    let mut all = Vec::new();
    for (at, digest) in digests.iter().enumerate() {
        let report = |it: &'a Dated| Report { time: it.time.unwrap_or(digest.ended), digest: at, text: &it.text };
        all.extend(part(digest).iter().map(report));
    }
    all.sort_by_key(|report| (report.time, report.digest));
    all.dedup_by_key(|report| (report.time, report.text));
    all
}

/// Adds the newest reply, the one before it if that says little, and whatever was reported on the way to them.
pub(super) fn add_reports(view: &mut View, digests: &[&Digest]) {
    let mut older = in_order(digests, |digest| &digest.reports.status);
    let wanted = older.last().map_or(0, |last| if digests[last.digest].reports.needs_two() { 2 } else { 1 });
    let shown = older.split_off(older.len().saturating_sub(wanted));
    view.status = shown.iter().map(|reply| reply.text.to_owned()).collect();

    let is_current = |report: &Report| older.last().is_none_or(|overtaken| report.time > overtaken.time);
    let mut findings = in_order(digests, |digest| &digest.reports.findings);
    findings.retain(is_current);
    view.findings = findings.iter().rev().map(|finding| finding.text.to_owned()).collect();
    if let [before, _] = &shown[..] {
        view.findings_before = findings.iter().filter(|finding| finding.time < before.time).count();
    }
    let is_of_last_reply = |report: &Report| shown.last().is_some_and(|reply| reply.digest == report.digest);
    let trail = in_order(digests, |digest| &digest.reports.trail).into_iter().filter(is_of_last_reply);
    view.trail = trail.map(|step| step.text.to_owned()).collect();
    let is_newest = |report: &Report| shown.last().is_none_or(|reply| report.time >= reply.time);
    let unread = in_order(digests, |digest| digest.reports.unread.as_slice()).pop();
    view.unread = unread.filter(is_newest).map(|output| output.text.to_owned());
    let report = in_order(digests, |digest| digest.reports.report.as_slice()).pop();
    view.report = report.filter(is_current).map(|report| report.text.to_owned());

    let is_background = |recap: &Report| {
        view.work.summary.as_ref().is_some_and(|summary| summary.ends_with(recap.text.trim_start_matches(['…', ' '])))
    };
    let recap = in_order(digests, |digest| digest.reports.recap.as_slice()).pop();
    let recap = recap.filter(|recap| is_newest(recap) && !is_background(recap));
    view.recap = recap.map(|recap| recap.text.to_owned());
}
