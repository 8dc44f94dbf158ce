//! Who may call a feature, and without an object.

use super::routine::{Context, Part};
use crate::error::{Pos, Result, bail};
use crate::model::{Class, Feature, Origin, Ty};
use crate::syntax::ast::{Clients, FeatureValue};

impl<'a> Context<'_, 'a> {
    /// Is a class among the clients, as `owner` has listed them, or an heir of one?
    fn is_client(
        &mut self,
        class: &'a Class<'a>,
        clients: Clients<'a>,
        owner: &Class,
    ) -> Result<bool> {
        let Some(clients) = clients else {
            return Ok(true);
        };
        let system = &mut self.checker.system;
        let ancestry = system.ancestry(class)?;
        let has_name = |name| ancestry.classes().any(|it| it.ast.name.text == name);
        Ok(ancestry.missing.is_some()
            || clients.iter().any(|client| has_name(client.text))
            || clients.iter().any(|client| {
                let listed = system.find_class(client.text, owner.group);
                ancestry.classes().any(|it| Some(it) == listed)
            }))
    }

    pub fn check_export(&mut self, feature: &Feature<'a>, target: Ty<'a>, pos: Pos) -> Result<()> {
        // EiffelStudio lets contracts use secrets.
        let in_contract = matches!(self.part, Part::Precondition | Part::Postcondition)
            && !feature.decl.class.is_embedded;
        let class = self.scope.class;
        if !self.is_library()
            && !in_contract
            && !self.is_client(class, feature.clients, feature.decl.class)?
        {
            bail!(
                pos,
                VUEX,
                "`{}` of {} is not exported to {class}",
                feature.name,
                target.local()
            );
        }
        Ok(())
    }

    pub fn check_creation_export(
        &mut self,
        class: &'a Class<'a>,
        name: &str,
        pos: Pos,
    ) -> Result<()> {
        if self.is_library() || class.origin == Origin::Base {
            return Ok(());
        }
        let mut clients = Some(Vec::new());
        let creators = class.ast.creators.unwrap_or_default().iter();
        for creator in creators.filter(|it| it.name.text == name) {
            clients = clients
                .zip(creator.clients)
                .map(|(all, more)| [&all, more].concat());
        }
        let arena = self.checker.system.arena;
        let clients = clients
            .filter(|_| class.ast.creators.is_some())
            .map(|all| &*arena.alloc_slice_copy(&all));
        let client = self.scope.class;
        if !self.is_client(client, clients, class)? {
            bail!(
                pos,
                VGCC,
                "`{name}` of {class} is not available for creation to {client}"
            );
        }
        self.check_availability(name, clients, class, pos)
    }

    /// What a precondition uses must be available to all who can call its routine.
    pub fn check_availability(
        &mut self,
        name: &str,
        clients: Clients<'a>,
        owner: &Class,
        pos: Pos,
    ) -> Result<()> {
        let Some(routine) = self.checker.precondition_of else {
            return Ok(());
        };
        let (class, system) = (routine.class, &mut self.checker.system);
        if class.origin != Origin::User
            || owner.origin == Origin::Base
            || system.settings(class).ignores_vape
        {
            return Ok(());
        }
        let mut clauses = class.ast.feature_clauses.iter();
        let clause = clauses.find(|it| it.features.iter().any(|it| std::ptr::eq(it, routine.ast)));
        let callers = match clause.and_then(|clause| clause.clients) {
            None => vec![system.base_class("any")],
            Some(names) => names
                .iter()
                .filter_map(|it| system.find_class(it.text, class.group))
                .collect(),
        };
        for caller in callers {
            if !self.is_client(caller, clients, owner)? {
                bail!(
                    pos,
                    VAPE,
                    "{caller} can call {routine}, but cannot use `{name}` of its precondition"
                );
            }
        }
        Ok(())
    }

    /// A class routine has no `Current`, so it can use only features that need none.
    pub fn check_instance_free(&self, feature: Option<&Feature<'a>>, pos: Pos) -> Result<()> {
        let is_in_class_routine = self.decl.is_some_and(
            |decl| matches!(decl.ast.value, FeatureValue::Routine(text) if text.is_instance_free),
        );
        match feature {
            _ if !is_in_class_routine || !self.is_users() => Ok(()),
            Some(feature) if !needs_object(feature) => Ok(()),
            Some(feature) => bail!(
                pos,
                VUCR,
                "a class routine cannot use `{}`, which needs an object",
                feature.name
            ),
            None => bail!(pos, VUCR, "a class routine has no `Current`"),
        }
    }
}

/// The embedded library does not mark its class routines.
pub fn needs_object(feature: &Feature) -> bool {
    let mut versions = feature.versions.iter();
    feature.decl.is_attribute() || !versions.any(|it| it.is_instance_free() || it.class.is_embedded)
}
